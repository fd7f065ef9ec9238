import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, Select, TextField } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { DEFAULT_PROFILE, providersQuery } from "./queries";

/** Renames `oldName`, or without one creates a profile, perhaps as a copy of one of `others`. */
export function ProfileDialog({
  oldName,
  others = [],
  onClose,
}: {
  oldName?: string;
  others?: string[];
  onClose: () => void;
}): ReactNode {
  const { t } = useTranslation();

  const form = useForm<Record<"name" | "cloneFrom" | "provider" | "model" | "baseUrl", string>, unknown>({
    draft: `profile/${oldName ?? ""}`,
    saved: { name: oldName ?? "", cloneFrom: DEFAULT_PROFILE, provider: "", model: "", baseUrl: "" },
    // The name serves as the version: only the name is edited here, and the server refuses a name that no longer
    // exists.
    version: oldName,
    save: ({ values, headers }) =>
      oldName
        ? call(api.POST("/api/profiles/rename", { headers, body: { oldName, newName: values.name } }))
        : call(api.POST("/api/profiles/create", { headers, body: values })),
    onSaved: onClose,
  });

  const providers = useQuery({ ...providersQuery, enabled: !oldName }).data;
  const provider = providers?.find(({ id }) => id === form.values.provider);

  return (
    <FormDialog
      label={t(oldName ? "files.rename" : "profiles.new")}
      action={t("common.save")}
      form={form}
      onClose={onClose}
    >
      <Labelled label={t("profiles.name")}>
        <TextField {...form.bind("name")} required maxLength={64} />
      </Labelled>
      {oldName ? (
        <p className="text-muted">{t("profiles.renameEffect")}</p>
      ) : (
        <>
          <Labelled label={t("profiles.copy")}>
            <Select {...form.bind("cloneFrom")}>
              <option value="">{t("profiles.blank")}</option>
              {others.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </Labelled>
          <div className="grid grid-cols-2 gap-3">
            <Labelled label={t("providers.provider")}>
              <Select
                value={form.values.provider}
                onChange={({ target }) => form.set({ provider: target.value, baseUrl: "" })}
              >
                <option value="">{t("config.default")}</option>
                {providers?.map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
              </Select>
            </Labelled>
            <Labelled label={t("chat.model")}>
              <TextField
                {...form.bind("model")}
                required={!!provider}
                placeholder={provider ? undefined : t("config.default")}
              />
            </Labelled>
          </div>
          {provider?.authType === "none" && (
            <Labelled label={t("providers.address")}>
              <TextField
                {...form.bind("baseUrl")}
                required={!provider.address}
                placeholder={provider.address ?? undefined}
              />
            </Labelled>
          )}
        </>
      )}
    </FormDialog>
  );
}

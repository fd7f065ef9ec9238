import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/Dialog";
import { Labelled, Select, TextField } from "~/components/Fields";
import { api, call } from "~/lib/api";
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
  const [picked, pick] = useState("");
  const providers = useQuery({ ...providersQuery, enabled: !oldName }).data;
  const provider = providers?.find(({ id }) => id === picked);
  const save = useMutation({
    mutationFn: (field: (name: string) => string) =>
      oldName
        ? call(api.POST("/api/profiles/rename", { body: { oldName, newName: field("name") } }))
        : call(
            api.POST("/api/profiles/create", {
              body: {
                name: field("name"),
                cloneFrom: field("cloneFrom"),
                model: field("model"),
                provider: field("provider"),
                baseUrl: field("baseUrl"),
              },
            }),
          ),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      label={t(oldName ? "files.rename" : "profiles.new")}
      action={t("common.save")}
      busy={save.isPending}
      error={save.error}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <Labelled label={t("profiles.name")}>
        <TextField name="name" required maxLength={64} defaultValue={oldName} />
      </Labelled>
      {oldName ? (
        <p className="text-muted">{t("profiles.renameEffect")}</p>
      ) : (
        <>
          <Labelled label={t("profiles.copy")}>
            <Select name="cloneFrom" defaultValue={DEFAULT_PROFILE}>
              <option value="">{t("profiles.blank")}</option>
              {others.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </Labelled>
          <div className="grid grid-cols-2 gap-3">
            <Labelled label={t("providers.provider")}>
              <Select name="provider" value={picked} onChange={({ target }) => pick(target.value)}>
                <option value="">{t("config.default")}</option>
                {providers?.map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
              </Select>
            </Labelled>
            <Labelled label={t("chat.model")}>
              <TextField name="model" required={!!provider} placeholder={provider ? undefined : t("config.default")} />
            </Labelled>
          </div>
          {provider?.authType === "none" && (
            <Labelled label={t("providers.address")}>
              <TextField name="baseUrl" required={!provider.address} placeholder={provider.address ?? undefined} />
            </Labelled>
          )}
        </>
      )}
    </FormDialog>
  );
}

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { FormError, Labelled, Select, TextField } from "~/components/ui/Fields";
import { PageForm } from "~/components/ui/PageForm";
import type { Schemas } from "~/lib/api/client";
import { updateConfig, valueAt } from "./queries";
import { ServerFields } from "./ServerFields";

export function DefaultModel({
  profile,
  hermesConfig,
}: {
  profile?: string;
  hermesConfig: Schemas["HermesConfig"];
}): ReactNode {
  const { t } = useTranslation();
  const [picked, setPicked] = useState<string>();
  const isOther = picked !== undefined && picked !== hermesConfig.activeProvider;
  const saved = (name: string): string => (isOther ? "" : String(valueAt(hermesConfig.config, ["model", name]) ?? ""));

  const save = useMutation({
    mutationFn: (field: (name: string) => string) => {
      const [provider, model, address, key] = ["provider", "default", "baseUrl", "apiKey"].map(
        (name) => field(name).trim() || null,
      );
      return updateConfig(profile, {
        config: { model: { provider, default: model, base_url: address, ...(key && { api_key: key }) } },
      });
    },
  });

  const removeKey = useMutation({ mutationFn: () => updateConfig(profile, { config: { model: { api_key: null } } }) });
  const provider = hermesConfig.providers.find(({ id }) => id === (picked ?? hermesConfig.activeProvider));
  const isListed = hermesConfig.providers.some(({ id }) => id === hermesConfig.activeProvider);

  return (
    <Card>
      <PageForm onSubmit={save.mutate} hasFailed={save.isError} className="grid items-end gap-3 sm:grid-cols-2">
        <Labelled label={t("providers.provider")}>
          <Select
            key={hermesConfig.activeProvider}
            name="provider"
            defaultValue={hermesConfig.activeProvider}
            onChange={({ target }) => setPicked(target.value)}
          >
            {!isListed && (
              <option value={hermesConfig.activeProvider}>{hermesConfig.activeProvider || t("config.default")}</option>
            )}
            {hermesConfig.providers.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
        </Labelled>
        <Labelled label={t("chat.model")}>
          <TextField key={hermesConfig.activeModel} name="default" required defaultValue={hermesConfig.activeModel} />
        </Labelled>
        <ServerFields provider={provider} address={saved("base_url")} keyMask={saved("api_key")} />
        <div className="flex gap-2 sm:col-span-2">
          <Button type="submit" disabled={save.isPending}>
            {t("common.save")}
          </Button>
          {saved("api_key") && (
            <Button disabled={removeKey.isPending} onClick={() => removeKey.mutate()}>
              {t("providers.removeKey")}
            </Button>
          )}
        </div>
      </PageForm>
      {save.isSuccess && (
        <p role="status" className="mt-2 text-success">
          {t("config.saved")}
        </p>
      )}
      <FormError>{(save.error ?? removeKey.error)?.message}</FormError>
    </Card>
  );
}

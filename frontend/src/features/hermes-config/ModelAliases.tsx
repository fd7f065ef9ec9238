import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { RestartNotice } from "~/components/domain/Restart";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { FormError, Labelled, Select, TextField } from "~/components/ui/Fields";
import { PageForm } from "~/components/ui/PageForm";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { api, call } from "~/lib/api/client";
import { isRecord } from "~/lib/json";
import { configQuery, patchAt, updateConfig, valueAt } from "./queries";
import { ServerFields } from "./ServerFields";

const ROUTES = ["platforms", "api_server", "extra", "model_routes"];

/** Edits the model aliases that the picker lists. `offered` holds those that the running gateway has now. */
export function ModelAliases({ offered, hasGate }: { offered?: string[]; hasGate?: boolean }): ReactNode {
  const { t } = useTranslation();
  const hermesConfig = useQuery(configQuery()).data;
  const written = valueAt(hermesConfig?.config, ROUTES);
  const routes = Object.entries(isRecord(written) ? written : {});
  const [picked, setPicked] = useState("");
  const provider = hermesConfig?.providers.find(({ id }) => id === picked);

  const add = useMutation({
    mutationFn: (field: (name: string) => string) =>
      call(
        api.POST("/api/models", {
          body: {
            model: field("model"),
            alias: field("alias"),
            provider: field("provider"),
            baseUrl: field("baseUrl"),
            apiKey: field("apiKey"),
          },
        }),
      ),
    onSuccess: () => setPicked(""),
  });

  const remove = useMutation({
    mutationFn: (alias: string) => updateConfig(undefined, { config: patchAt([...ROUTES, alias], null) }),
  });

  return (
    <section className="grid grid-cols-1 gap-2">
      <SectionHeader
        title={t("providers.aliases")}
        subtitle={t(hasGate ? "providers.aliasesOptional" : "providers.aliasesAbout")}
      />
      <Card padding="none">
        {routes.map(([alias, route]) => (
          <SettingsRow
            key={alias}
            label={alias}
            description={["provider", "model", "base_url"].flatMap((name) => valueAt(route, [name]) ?? []).join(" · ")}
          >
            <Button onClick={() => remove.mutate(alias)}>{t("common.remove")}</Button>
          </SettingsRow>
        ))}
        <PageForm
          key={routes.length}
          aria-label={t("providers.addModel")}
          onSubmit={add.mutate}
          hasFailed={add.isError}
          className="grid items-end gap-3 border-line-subtle border-t p-4 first:border-t-0 sm:grid-cols-[1fr_1fr_1fr_auto]"
        >
          <Labelled label={t("providers.provider")}>
            <Select name="provider" value={picked} onChange={({ target }) => setPicked(target.value)}>
              <option value="">{t("config.default")}</option>
              {hermesConfig?.providers.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </Select>
          </Labelled>
          <Labelled label={t("chat.model")}>
            <TextField name="model" required />
          </Labelled>
          <Labelled label={t("providers.alias")}>
            <TextField name="alias" />
          </Labelled>
          {provider?.authType === "none" && <ServerFields provider={provider} />}
          <Button className="justify-self-start" type="submit" disabled={add.isPending}>
            {t("providers.addModel")}
          </Button>
        </PageForm>
      </Card>
      <FormError>{(add.error ?? remove.error)?.message}</FormError>
      {offered && (offered.includes(remove.variables ?? "") || routes.some(([alias]) => !offered.includes(alias))) && (
        <RestartNotice title={t("providers.aliasesRestart")} />
      )}
    </section>
  );
}

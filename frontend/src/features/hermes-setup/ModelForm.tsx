import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { NousLogin } from "~/components/domain/NousLogin";
import { Button } from "~/components/ui/Button";
import { FormError, Labelled, Select, TextField } from "~/components/ui/Fields";
import { PageForm } from "~/components/ui/PageForm";
import { api, call, type Schemas } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { setupQuery } from "./queries";

/** The setup form that chooses the model and its provider. */
export function ModelForm({
  setup: { servers, providers, model, home, hasHome },
  isNext,
}: {
  setup: Schemas["Setup"];
  isNext: boolean;
}): ReactNode {
  const { t } = useTranslation();
  const listId = useId();
  const [choice, setChoice] = useState(model ? "" : (servers[0]?.url ?? "openrouter"));
  const server = servers.find(({ url }) => url === choice);
  const provider = providers.find(({ id }) => id === choice);

  const save = useMutation({
    mutationFn: (field: (name: string) => string) =>
      call(
        api.POST("/api/setup/configure", {
          body: {
            provider: provider?.id,
            baseUrl: server?.url ?? field("baseUrl"),
            model: field("model"),
            apiKey: field("apiKey"),
          },
        }),
      ),
    onSuccess: () => refresh(setupQuery.queryKey),
  });

  return (
    <PageForm onSubmit={save.mutate} hasFailed={save.isError} className="grid grid-cols-1 gap-3">
      <div className="grid gap-3 sm:grid-cols-2">
        <Labelled label={t("providers.provider")}>
          <Select value={choice} onChange={({ target }) => setChoice(target.value)}>
            {model && <option value="">{t("setup.keepModel", { model })}</option>}
            {servers.map(({ url }) => (
              <option key={url} value={url}>
                {t("setup.localServer", { url })}
              </option>
            ))}
            {providers
              .filter(({ id }) => !["ollama", "openai-codex"].includes(id))
              .map(({ id, name }) => (
                <option key={id} value={id}>
                  {id === "custom" ? t("setup.otherServer") : name}
                </option>
              ))}
          </Select>
        </Labelled>
        {choice && (
          <Labelled label={t("chat.model")}>
            <TextField key={choice} name="model" required list={listId} defaultValue={server?.models[0]} />
          </Labelled>
        )}
        {provider?.authType === "none" && (
          <Labelled label={t("providers.address")}>
            <TextField name="baseUrl" required placeholder="http://127.0.0.1:11434/v1" />
          </Labelled>
        )}
        {provider && provider.authType !== "oauth" && (
          <Labelled label={t("setup.key")}>
            <TextField
              name="apiKey"
              type="password"
              autoComplete="off"
              required={!provider.configured}
              placeholder={Object.values(provider.maskedKeys)[0]}
            />
          </Labelled>
        )}
      </div>
      <datalist id={listId}>
        {server?.models.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      {provider?.authType === "oauth" &&
        (hasHome ? <NousLogin signedIn={provider.configured} /> : <p>{t("setup.signInAfter")}</p>)}
      <p className="wrap-anywhere text-muted">{t("setup.configureEffect", { home })}</p>
      <FormError>{save.error?.message}</FormError>
      <Button
        type="submit"
        variant={isNext ? "primary" : "plain"}
        disabled={save.isPending}
        className="justify-self-start"
      >
        {t("setup.configure")}
      </Button>
    </PageForm>
  );
}

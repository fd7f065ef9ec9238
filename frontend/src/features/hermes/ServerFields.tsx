import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, TextField } from "~/components/Fields";
import type { Schemas } from "~/lib/api";

interface Props {
  provider?: Schemas["ModelProvider"];
  /** As they are saved. */
  address?: string;
  keyMask?: string;
}

/** The fields `baseUrl` and, for a server of the user's own choosing, `apiKey`. An empty address shows where prompts go. */
export function ServerFields({ provider, address, keyMask }: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <>
      <Labelled label={t("providers.address")}>
        <TextField
          key={`${provider?.id} ${address}`}
          name="baseUrl"
          defaultValue={address}
          required={provider?.address === null}
          placeholder={provider ? (provider.address ?? "http://127.0.0.1:8000/v1") : t("config.default")}
        />
      </Labelled>
      {provider?.authType === "none" && (
        <Labelled label={t("backends.token")}>
          <TextField
            key={`${provider.id} ${keyMask}`}
            name="apiKey"
            type="password"
            autoComplete="off"
            placeholder={keyMask}
          />
        </Labelled>
      )}
    </>
  );
}

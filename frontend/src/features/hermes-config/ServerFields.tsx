import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, TextField } from "~/components/ui/Fields";
import type { Schemas } from "~/lib/api/client";

interface Props {
  provider?: Schemas["ModelProvider"];
  /** `address` and `keyMask` are the saved values. */
  address?: string;
  keyMask?: string;
}

/**
 * The `baseUrl` field, and `apiKey` for a custom server. The placeholder shows the address that is used if the field is
 * empty.
 */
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

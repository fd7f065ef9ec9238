import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/Card";
import { SecretRow } from "~/components/SecretRow";
import { SectionHeader } from "~/components/SectionHeader";
import { api, call } from "~/lib/api";
import { skillSettingsQuery } from "./queries";

export function RegistryKey(): ReactNode {
  const [{ t }, settings] = [useTranslation(), useQuery(skillSettingsQuery).data];
  return (
    <section>
      <SectionHeader
        title={t("skills.registry")}
        subtitle={t(settings?.skillsmpApiKeyFromEnv ? "skills.keyFromEnvironment" : "skills.keyAbout")}
      />
      <Card padding="none">
        <SecretRow
          label="skillsmp"
          name="SKILLSMP_API_KEY"
          mask={settings?.skillsmpApiKeyMasked}
          disabled={settings?.skillsmpApiKeyFromEnv}
          save={(skillsmpApiKey) => call(api.PATCH("/api/skills/settings", { body: { skillsmpApiKey } }))}
        />
      </Card>
    </section>
  );
}

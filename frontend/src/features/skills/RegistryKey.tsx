import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { SecretRow } from "~/components/domain/SecretRow";
import { Card } from "~/components/ui/Card";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { api, call } from "~/lib/api/client";
import { skillSettingsQuery } from "./queries";

export function RegistryKey(): ReactNode {
  const { t } = useTranslation();
  const settings = useQuery(skillSettingsQuery).data;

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

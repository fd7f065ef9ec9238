import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { NotFoundPage } from "~/app/ErrorPages";
import { SETTINGS_SECTIONS } from "~/app/navigation";
import { Page } from "~/app/shell/Page";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { Supervision } from "~/features/approvals/Supervision";
import { backendsQuery, settingsQuery } from "~/features/backends/queries";
import { StudioYamlSettings } from "~/features/backends/StudioYamlSettings";
import { ConfigForms } from "~/features/hermes-config/ConfigForms";
import { McpServers } from "~/features/hermes-config/McpServers";
import { ModelAliases } from "~/features/hermes-config/ModelAliases";
import { Providers } from "~/features/hermes-config/Providers";
import { Setup } from "~/features/hermes-setup/Setup";
import { SystemdService } from "~/features/hermes-setup/SystemdService";
import { ModeGuide } from "~/features/modes/ModeGuide";
import { SandboxSettings } from "~/features/modes/SandboxSettings";
import { Revisions } from "~/features/revisions/Revisions";
import { RegistryKey } from "~/features/skills/RegistryKey";
import { ProfileSelect } from "~/pages/hermes/ProfileSelect";
import { useProfile } from "~/pages/hermes/profileParam";
import { RequireHome } from "~/pages/hermes/RequireHome";
import { SettingsTabs } from "./SettingsTabs";

export function HermesSettingsPage(): ReactNode {
  const { t } = useTranslation();
  const params = useParams({ from: "/settings/$section" });
  const profile = useProfile();
  const backends = useQuery(backendsQuery).data ?? [];
  const gateway = backends[0];
  const savedAddress = useQuery(settingsQuery).data?.hermesUrl;
  const section = SETTINGS_SECTIONS.find((known) => known === params.section);
  if (!section) return <NotFoundPage />;

  const views = {
    gateway: (
      <>
        <Setup savedAddress={savedAddress} />
        <SystemdService />
      </>
    ),
    sandbox: (
      <>
        <Supervision />
        <ModeGuide backends={backends} />
        <SandboxSettings />
      </>
    ),
    providers: (
      <RequireHome>
        <Providers profile={profile}>
          {!profile && (
            <ModelAliases
              offered={gateway?.approvalPolicy ? gateway.models : undefined}
              hasGate={gateway?.capabilities.gate}
            />
          )}
        </Providers>
        <RegistryKey />
      </RequireHome>
    ),
    hermes: (
      <RequireHome>
        <ConfigForms profile={profile} />
        <section>
          <SectionHeader title={t("revisions.title")} subtitle={t("config.revisions")} />
          <Revisions profile={profile} path="config.yaml" />
        </section>
      </RequireHome>
    ),
    agents: <StudioYamlSettings />,
    mcp: (
      <RequireHome>
        <McpServers profile={profile} />
      </RequireHome>
    ),
  };

  return (
    <Page
      title={t("screens.settings")}
      actions={!["gateway", "sandbox", "agents"].includes(section) && <ProfileSelect />}
    >
      <SettingsTabs profile={profile} />
      {views[section]}
    </Page>
  );
}

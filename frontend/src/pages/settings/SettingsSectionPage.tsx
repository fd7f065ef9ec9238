import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { NotFoundPage } from "~/app/ErrorPages";
import { Page } from "~/app/shell/Page";
import { useWhereabouts } from "~/app/shell/useWhereabouts";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { Prices } from "~/features/analytics/Prices";
import { analyticsQuery } from "~/features/analytics/queries";
import { ApprovalPolicies } from "~/features/approvals/ApprovalPolicies";
import { GrantSettings } from "~/features/approvals/GrantSettings";
import { supervisionQuery } from "~/features/approvals/queries";
import { Rules } from "~/features/approvals/Rules";
import { Supervision } from "~/features/approvals/Supervision";
import { backendsQuery, settingsQuery, studioYamlQuery } from "~/features/backends/queries";
import { StudioYamlSettings } from "~/features/backends/StudioYamlSettings";
import { ConfigForms } from "~/features/hermes-config/ConfigForms";
import { McpServers } from "~/features/hermes-config/McpServers";
import { ModelAliases } from "~/features/hermes-config/ModelAliases";
import { Providers } from "~/features/hermes-config/Providers";
import { Setup } from "~/features/hermes-setup/Setup";
import { SystemdService } from "~/features/hermes-setup/SystemdService";
import { Channels } from "~/features/jobs/Channels";
import { ModeGuide } from "~/features/modes/ModeGuide";
import { SandboxSettings } from "~/features/modes/SandboxSettings";
import { AppearanceSettings } from "~/features/preferences/AppearanceSettings";
import { PreferenceSettings } from "~/features/preferences/PreferenceSettings";
import { CheckpointSettings } from "~/features/projects/CheckpointSettings";
import { Revisions } from "~/features/revisions/Revisions";
import { SessionLink } from "~/features/sessions/SessionLink";
import { TitleSetting } from "~/features/sessions/TitleSetting";
import { RegistryKey } from "~/features/skills/RegistryKey";
import { SnippetSettings } from "~/features/snippets/SnippetSettings";
import { BackupSettings } from "~/features/storage/BackupSettings";
import { DiskUse } from "~/features/storage/DiskUse";
import { RetentionSettings } from "~/features/storage/RetentionSettings";
import { VoiceSettings } from "~/features/voice/VoiceSettings";
import { useAsOf } from "~/lib/asOf";
import { usePerson } from "~/lib/people";
import { ProfileSelect } from "~/pages/hermes/ProfileSelect";
import { useProfile } from "~/pages/hermes/profileParam";
import { RequireHome } from "~/pages/hermes/RequireHome";

function RulesAndPermissions(): ReactNode {
  return (
    <>
      <Rules hasPlugin={useQuery(supervisionQuery()).data === "ready"} />
      <GrantSettings renderSession={(key) => <SessionLink sessionKey={key} />} />
      <AdminsOnly>
        <QueryState query={useQuery(backendsQuery)}>
          {(backends) => <ApprovalPolicies backends={backends} />}
        </QueryState>
        <Supervision />
      </AdminsOnly>
    </>
  );
}

function ChannelSettings(): ReactNode {
  const bots = useQuery(studioYamlQuery).data?.bots.filter(({ channel }) => channel === "telegram") ?? [];
  return <Channels at={useAsOf()} bots={bots.map(({ id }) => id)} />;
}

function PriceSettings(): ReactNode {
  return <Prices used={useQuery(analyticsQuery(1)).data?.totals.models ?? []} />;
}

export function SettingsSectionPage(): ReactNode {
  const { t } = useTranslation();
  const params = useParams({ from: "/settings/$section" });
  const profile = useProfile();
  const backends = useQuery(backendsQuery).data ?? [];
  const gateway = backends[0];
  const savedAddress = useQuery({ ...settingsQuery, enabled: usePerson().isAdmin }).data?.hermesUrl;
  const { part } = useWhereabouts();

  const views = {
    preferences: (
      <>
        <AppearanceSettings />
        <PreferenceSettings models={backends.flatMap(({ models }) => models)} />
      </>
    ),
    chats: (
      <>
        <AdminsOnly>
          <TitleSetting />
        </AdminsOnly>
        <SnippetSettings />
      </>
    ),
    voice: <VoiceSettings />,
    rules: <RulesAndPermissions />,
    channels: <ChannelSettings />,
    checkpoints: <CheckpointSettings />,
    storage: (
      <>
        <BackupSettings />
        <DiskUse />
        <RetentionSettings />
      </>
    ),
    prices: <PriceSettings />,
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

  const view = Object.entries(views).find(([section]) => section === params.section)?.[1];
  if (!view) return <NotFoundPage />;
  return <Page actions={part?.hasProfile && <ProfileSelect />}>{view}</Page>;
}

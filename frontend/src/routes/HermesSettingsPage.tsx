import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { SectionHeader } from "~/components/SectionHeader";
import { AssistantSettings } from "~/features/connection/AssistantSettings";
import { backendsQuery, settingsQuery } from "~/features/connection/queries";
import { Aliases } from "~/features/hermes/Aliases";
import { ConfigForms } from "~/features/hermes/ConfigForms";
import { McpServers } from "~/features/hermes/McpServers";
import { Providers } from "~/features/hermes/Providers";
import { Service } from "~/features/hermes/Service";
import { Setup } from "~/features/hermes/Setup";
import { Revisions } from "~/features/revisions/Revisions";
import { RegistryKey } from "~/features/skills/RegistryKey";
import { NeedsHome, ProfileSelect, useProfile } from "./home";
import { Page } from "./Page";
import { NotFoundPage } from "./ProblemPages";
import { SettingsTabs } from "./SettingsTabs";
import { SECTIONS } from "./screens";

export function HermesSettingsPage(): ReactNode {
  const [{ t }, params, profile] = [useTranslation(), useParams({ from: "/settings/$section" }), useProfile()];
  const [gateway, savedAddress] = [useQuery(backendsQuery).data?.[0], useQuery(settingsQuery).data?.hermesUrl];
  const section = SECTIONS.find((known) => known === params.section);
  if (!section) return <NotFoundPage />;
  const views = {
    gateway: (
      <>
        <Setup savedAddress={savedAddress} />
        <Service />
      </>
    ),
    providers: (
      <NeedsHome>
        <Providers profile={profile}>
          {!profile && <Aliases offered={gateway?.approvalPolicy ? gateway.models : undefined} />}
        </Providers>
        <RegistryKey />
      </NeedsHome>
    ),
    hermes: (
      <NeedsHome>
        <ConfigForms profile={profile} />
        <section>
          <SectionHeader title={t("revisions.title")} subtitle={t("config.revisions")} />
          <Revisions profile={profile} path="config.yaml" />
        </section>
      </NeedsHome>
    ),
    agents: <AssistantSettings />,
    mcp: (
      <NeedsHome>
        <McpServers profile={profile} />
      </NeedsHome>
    ),
  };
  return (
    <Page title={t("screens.settings")} actions={section !== "gateway" && section !== "agents" && <ProfileSelect />}>
      <SettingsTabs profile={profile} />
      {views[section]}
    </Page>
  );
}

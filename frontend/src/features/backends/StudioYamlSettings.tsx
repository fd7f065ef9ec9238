// The ACP agents, the command line and the bots, with the state of each.

import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { FormError } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { api, call, type Schemas } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { BotMode } from "./BotMode";
import { backendsQuery, studioYamlQuery } from "./queries";

const TONES = { running: "complete", starting: "active", standby: "idle", down: "error" } as const;

function StatusRow({
  label,
  of: { state, lastError },
  children,
}: {
  label: string;
  of: Pick<Schemas["Bot"], "state" | "lastError">;
  children: ReactNode;
}): ReactNode {
  const { t } = useTranslation();
  const description = (
    <>
      {children}
      {lastError && (
        <p className={state === "down" ? "text-danger" : undefined}>{t("assistant.lastError", { error: lastError })}</p>
      )}
    </>
  );
  return (
    <SettingsRow {...{ label, description }}>
      <StatusBadge tone={TONES[state]}>{t(`assistant.states.${state}`)}</StatusBadge>
    </SettingsRow>
  );
}

function Agents({ agents, found, path }: Schemas["AssistantState"]): ReactNode {
  const { t } = useTranslation();

  const add = useMutation({
    mutationFn: (id: string) => call(api.POST("/api/assistant/agents", { body: { id } })),
    onSuccess: () => refresh(studioYamlQuery.queryKey),
  });

  return (
    <section className="wrap-anywhere">
      <SectionHeader title={t("assistant.agents")} subtitle={t("assistant.agentsAbout", { path })} />
      <Card padding="none">
        {agents.length + found.length === 0 && <p className="p-4 text-muted">{t("assistant.noAgents")}</p>}
        {agents.map((agent) => (
          <StatusRow key={agent.id} label={agent.id} of={agent}>
            <code className="text-xs">{agent.command}</code>
          </StatusRow>
        ))}
        {found.map(({ id, command }) => (
          <SettingsRow key={id} label={id} description={t("assistant.found", { command })}>
            <Button disabled={add.isPending} onClick={() => add.mutate(id)}>
              {t("assistant.add", { id })}
            </Button>
          </SettingsRow>
        ))}
      </Card>
      <FormError>{add.error?.message}</FormError>
    </section>
  );
}

function Bots({ bots }: Schemas["AssistantState"]): ReactNode {
  const { t } = useTranslation();

  return (
    <section>
      <SectionHeader title={t("assistant.bots")} subtitle={t("assistant.botsAbout")} />
      <Card padding="none">
        {bots.length === 0 && <p className="p-4 text-muted">{t("assistant.noBots")}</p>}
        {bots.map((bot) => (
          <StatusRow key={bot.id} label={bot.id === bot.channel ? bot.id : `${bot.id} · ${bot.channel}`} of={bot}>
            <p>{bot.admitted > 0 ? t("assistant.admitted", { number: bot.admitted }) : t("assistant.nobody")}</p>
            <BotMode bot={bot} />
            <ShowMoreList items={bot.chats}>
              {({ chat, sessionKey }) => (
                <Link
                  key={chat}
                  to="/chat/$sessionKey"
                  params={{ sessionKey }}
                  className="mr-3 inline-block font-mono text-xs underline"
                >
                  {chat}
                </Link>
              )}
            </ShowMoreList>
          </StatusRow>
        ))}
      </Card>
    </section>
  );
}

const COMMAND_LINE_TONES = { ready: "complete", down: "error", off: "idle" } as const;

function CommandLine(): ReactNode {
  const { t } = useTranslation();
  const backend = useQuery(backendsQuery).data?.find(({ kind }) => kind === "command_line");
  const stateIfEnabled = backend?.selectable ? "ready" : "down";
  const state = backend ? stateIfEnabled : "off";
  return (
    <section>
      <SectionHeader title={t("assistant.commandLine")} subtitle={t("assistant.commandLineAbout")} />
      <Card padding="none">
        <SettingsRow label="hermes-runtime" description={backend ? backend.reasonLabel : t("assistant.enable")}>
          <StatusBadge tone={COMMAND_LINE_TONES[state]}>{t(`assistant.states.${state}`)}</StatusBadge>
        </SettingsRow>
      </Card>
    </section>
  );
}

export function StudioYamlSettings(): ReactNode {
  const { t } = useTranslation();
  return (
    <QueryState query={useQuery(studioYamlQuery)}>
      {(state) => (
        <>
          {state.problem && <Notice tone="error" title={t("assistant.problem")} detail={state.problem} />}
          {state.warnings.map((warning) => (
            <Notice key={warning} tone="info" title={t("assistant.unknownKey")} detail={warning} />
          ))}
          <Agents {...state} />
          <Bots {...state} />
          <CommandLine />
        </>
      )}
    </QueryState>
  );
}

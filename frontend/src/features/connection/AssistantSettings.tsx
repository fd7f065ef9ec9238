// The ACP agents, the command line and the bots, with the state of each.

import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Capped } from "~/components/Capped";
import { Card } from "~/components/Card";
import { FormError } from "~/components/Fields";
import { Loaded } from "~/components/Loaded";
import { Notice } from "~/components/Notice";
import { SectionHeader } from "~/components/SectionHeader";
import { SettingsRow } from "~/components/SettingsRow";
import { StatusBadge } from "~/components/StatusBadge";
import { api, call, type Schemas } from "~/lib/api";
import { refresh } from "~/lib/queries";
import { assistantQuery, backendsQuery } from "./queries";

const TONES = { running: "complete", starting: "active", standby: "idle", down: "error" } as const;

function Part({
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
    onSuccess: () => refresh(assistantQuery.queryKey),
  });
  return (
    <section className="wrap-anywhere">
      <SectionHeader title={t("assistant.agents")} subtitle={t("assistant.agentsAbout", { path })} />
      <Card padding="none">
        {agents.length + found.length === 0 && <p className="p-4 text-muted">{t("assistant.noAgents")}</p>}
        {agents.map((agent) => (
          <Part key={agent.id} label={agent.id} of={agent}>
            <code className="text-xs">{agent.command}</code>
          </Part>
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
          <Part key={bot.id} label={bot.id === bot.channel ? bot.id : `${bot.id} · ${bot.channel}`} of={bot}>
            <p>{bot.admitted > 0 ? t("assistant.admitted", { number: bot.admitted }) : t("assistant.nobody")}</p>
            <Capped items={bot.chats}>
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
            </Capped>
          </Part>
        ))}
      </Card>
    </section>
  );
}

function CommandLine(): ReactNode {
  const [{ t }, backend] = [
    useTranslation(),
    useQuery(backendsQuery).data?.find(({ kind }) => kind === "command_line"),
  ];
  const state = backend ? (backend.selectable ? "ready" : "down") : "off";
  return (
    <section>
      <SectionHeader title={t("assistant.commandLine")} subtitle={t("assistant.commandLineAbout")} />
      <Card padding="none">
        <SettingsRow label="hermes-runtime" description={backend ? backend.reasonLabel : t("assistant.enable")}>
          <StatusBadge tone={({ ready: "complete", down: "error", off: "idle" } as const)[state]}>
            {t(`assistant.states.${state}`)}
          </StatusBadge>
        </SettingsRow>
      </Card>
    </section>
  );
}

export function AssistantSettings(): ReactNode {
  const { t } = useTranslation();
  return (
    <Loaded query={useQuery(assistantQuery)}>
      {(now) => (
        <>
          {now.problem && <Notice tone="error" title={t("assistant.problem")} detail={now.problem} />}
          {now.warnings.map((warning) => (
            <Notice key={warning} tone="info" title={t("assistant.unknownKey")} detail={warning} />
          ))}
          <Agents {...now} />
          <Bots {...now} />
          <CommandLine />
        </>
      )}
    </Loaded>
  );
}

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/ui/Card";
import { ListItem } from "~/components/ui/ListItem";
import { QueryState } from "~/components/ui/QueryState";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { lastLine } from "~/lib/lastLine";
import { type ActiveAgent, activeAgentsQuery, agentStatusLabel, nameOf, stateOf } from "./queries";

const MAX_SHOWN = 12;

function Row({ agent }: { agent: ActiveAgent }): ReactNode {
  const { tone, text } = agentStatusLabel(agent);
  const name = nameOf(agent);
  const work = agent.missionGoal?.slice(0, 200).split("\n")[0] ?? agent.crewName ?? agent.title;
  return (
    <ListItem
      to="/chat/$sessionKey"
      params={{ sessionKey: agent.sessionKey }}
      label={work && work !== name ? `${name} · ${work}` : name}
      description={agent.lastActivity && <span className="truncate">{lastLine(agent.lastActivity)}</span>}
      trailing={<StatusBadge tone={tone}>{text}</StatusBadge>}
    />
  );
}

/** The agents that have a turn under way, one line for each. */
export function RunningNow(): ReactNode {
  const { t } = useTranslation();

  const list = (working: ActiveAgent[]): ReactNode => (
    <>
      {working.length === 0 && <p className="px-3 py-2 text-muted">{t("operations.noneRunning")}</p>}
      {working.slice(0, MAX_SHOWN).map((agent) => (
        <Row key={agent.id} agent={agent} />
      ))}
      {working.length > MAX_SHOWN && (
        <p className="px-3 py-2 text-muted">{t("operations.moreRunning", { number: working.length - MAX_SHOWN })}</p>
      )}
    </>
  );

  return (
    <Card padding="small">
      <QueryState query={useQuery(activeAgentsQuery(undefined))}>
        {(agents) => list(agents.filter((agent) => stateOf(agent) === "working"))}
      </QueryState>
    </Card>
  );
}

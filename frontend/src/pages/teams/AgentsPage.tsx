import { Add01Icon, Search01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { Page } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SearchField } from "~/components/ui/SearchField";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { AgentCard } from "~/features/agents/AgentCard";
import { AgentDialog, type Editing } from "~/features/agents/AgentDialog";
import { type Agent, agentsQuery } from "~/features/agents/queries";
import { backendsQuery } from "~/features/backends/queries";
import { NEW_SESSION } from "~/features/chat/queries";
import { useAsOf } from "~/lib/asOf";
import { usePerson } from "~/lib/people";
import { useIsReadOnly } from "~/lib/rights";
import { useEditedItem } from "~/lib/useEditedItem";

const PAGE_SIZE = 60;

function matches({ name, roleLabel, specialties, systemPrompt }: Agent, search: string): boolean {
  const text = [name, roleLabel, systemPrompt, ...specialties].join(" ").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

export function AgentsPage(): ReactNode {
  const { t } = useTranslation();
  const at = useAsOf();
  const navigate = useNavigate();
  const { find = "" } = useSearch({ from: "/agents" });
  const [search, setSearch] = useState(find);
  useEffect(() => setSearch(find), [find]);
  const [shown, setShown] = useState(PAGE_SIZE);
  const [editing, setEditing] = useState<Editing>();
  const models = [...new Set(useQuery(backendsQuery).data?.flatMap((backend) => backend.models))];
  useRequestedActions({ [t("agents.new")]: () => setEditing({}) });
  const readOnly = useIsReadOnly();
  const canEdit = usePerson().isAdmin && !readOnly;
  const agents = useQuery(agentsQuery(at));
  const from = useEditedItem(agents.data, editing?.from?.id, () => setEditing(undefined));

  const section = (title: string, agents: Agent[], subtitle?: string): ReactNode =>
    (agents.length > 0 || subtitle) && (
      <section className="mt-2">
        <SectionHeader title={title} subtitle={subtitle} />
        <div className="grid grid-cols-1 items-start gap-3 md:grid-cols-2 xl:grid-cols-3">
          {agents.slice(0, shown).map((agent) => (
            <AgentCard
              key={agent.id}
              agent={agent}
              readOnly={readOnly}
              onEdit={setEditing}
              onChat={() =>
                navigate({ to: "/chat/$sessionKey", params: { sessionKey: NEW_SESSION }, search: { agent: agent.id } })
              }
            />
          ))}
        </div>
        {agents.length > shown && (
          <Button className="mt-3" onClick={() => setShown(shown + PAGE_SIZE)}>
            {t("common.more")}
          </Button>
        )}
      </section>
    );

  const library = (all: Agent[]): ReactNode => {
    const found = all.filter((agent) => matches(agent, search));
    if (found.length === 0) return <EmptyState icon={Search01Icon} title={t("agents.noMatch")} />;
    const own = found.filter((agent) => !agent.isBuiltIn);
    return (
      <>
        {section(t("agents.own"), own, own.length > 0 || search || !canEdit ? undefined : t("agents.noneYet"))}
        {section(
          t("agents.builtIn"),
          found.filter((agent) => agent.isBuiltIn),
        )}
      </>
    );
  };

  const add = canEdit && (
    <Button variant="primary" icon={Add01Icon} onClick={() => setEditing({})}>
      {t("agents.new")}
    </Button>
  );

  return (
    <Page wide actions={add}>
      <SearchField label={t("agents.search")} value={search} onChange={setSearch} className="sm:max-w-80" />
      <QueryState query={agents}>{library}</QueryState>
      {editing && <AgentDialog id={editing.id} from={from} models={models} onClose={() => setEditing(undefined)} />}
    </Page>
  );
}

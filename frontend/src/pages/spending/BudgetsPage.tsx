import { Add01Icon, Coins01Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { Page } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { BudgetDialog } from "~/features/budgets/BudgetDialog";
import { BudgetList } from "~/features/budgets/BudgetList";
import { type BudgetTarget, budgetsQuery } from "~/features/budgets/queries";
import { crewsQuery } from "~/features/crews/queries";
import { jobsQuery } from "~/features/jobs/queries";
import { missionsQuery } from "~/features/missions/queries";
import { sessionsQuery, titleOf } from "~/features/sessions/queries";
import { useAsOf } from "~/lib/asOf";
import { usePerson, useUsers } from "~/lib/people";
import { useProjectChoices } from "~/lib/projects";

function NewBudget({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const sessions = useInfiniteQuery(sessionsQuery()).data ?? [];
  const projects = useProjectChoices(undefined);
  const crews = useQuery(crewsQuery()).data ?? [];
  const missions = useQuery(missionsQuery()).data ?? [];
  const jobs = useQuery(jobsQuery()).data?.filter(({ runner }) => runner === "studio") ?? [];
  const users = useUsers().filter(({ disabled }) => !disabled);
  const targets: BudgetTarget[] = [
    { scope: "global", name: t("budgets.scopes.global") },
    { scope: "replays", name: t("budgets.scopes.replays") },
    ...users.map(({ id, name }): BudgetTarget => ({ scope: "user", scopeId: id, name })),
    ...projects.map(({ id, name }): BudgetTarget => ({ scope: "project", scopeId: id, name })),
    ...crews.map(({ id, name }): BudgetTarget => ({ scope: "crew", scopeId: id, name })),
    ...missions
      .filter(({ status }) => status !== "completed")
      .map(({ id, goal }): BudgetTarget => ({ scope: "mission", scopeId: id, name: goal })),
    ...jobs.map(({ id, name }): BudgetTarget => ({ scope: "job", scopeId: id, name })),
    ...sessions.map(
      (session): BudgetTarget => ({ scope: "session", scopeId: session.chatKey, name: titleOf(session) }),
    ),
  ];
  return <BudgetDialog budget={undefined} targets={targets} onClose={onClose} />;
}

export function BudgetsPage(): ReactNode {
  const { t } = useTranslation();
  const at = useAsOf();
  const readOnly = !usePerson().isAdmin || at !== undefined;
  const [adding, setAdding] = useState(false);
  useRequestedActions({ [t("budgets.new")]: () => setAdding(true) });

  const add = !readOnly && (
    <Button variant="primary" icon={Add01Icon} onClick={() => setAdding(true)}>
      {t("budgets.new")}
    </Button>
  );

  return (
    <Page actions={add}>
      <QueryState query={useQuery(budgetsQuery(at))}>
        {(budgets) => (
          <div className="grid grid-cols-1 gap-3">
            <BudgetList budgets={budgets} readOnly={readOnly} />
            {budgets.length === 0 ? (
              <EmptyState icon={Coins01Icon} title={t("budgets.empty")} description={t("budgets.how")} />
            ) : (
              <p className="text-muted text-xs">{`${t("budgets.how")} ${t("dispatches.estimate")}`}</p>
            )}
          </div>
        )}
      </QueryState>
      {adding && <NewBudget onClose={() => setAdding(false)} />}
    </Page>
  );
}

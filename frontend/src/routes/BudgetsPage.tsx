import { Add01Icon, Coins01Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { EmptyState } from "~/components/EmptyState";
import { Loaded } from "~/components/Loaded";
import { BudgetDialog } from "~/features/budgets/BudgetDialog";
import { BudgetList } from "~/features/budgets/BudgetList";
import { budgetsQuery, type Payer } from "~/features/budgets/queries";
import { missionsQuery } from "~/features/conductor/queries";
import { crewsQuery } from "~/features/crews/queries";
import { jobsQuery } from "~/features/jobs/queries";
import { sessionsQuery, titleOf } from "~/features/sessions/queries";
import { useAt } from "~/lib/moment";
import { Page } from "./Page";

function NewBudget({ onClose }: { onClose: () => void }): ReactNode {
  const [{ t }, sessions = []] = [useTranslation(), useInfiniteQuery(sessionsQuery()).data];
  const [crews = [], missions = []] = [useQuery(crewsQuery()).data, useQuery(missionsQuery()).data];
  const jobs = useQuery(jobsQuery()).data?.filter(({ runner }) => runner === "studio") ?? [];
  const payers: Payer[] = [
    { scope: "global", name: t("budgets.scopes.global") },
    ...crews.map(({ id, name }): Payer => ({ scope: "crew", scopeId: id, name })),
    ...missions
      .filter(({ status }) => status !== "completed")
      .map(({ id, goal }): Payer => ({ scope: "mission", scopeId: id, name: goal })),
    ...jobs.map(({ id, name }): Payer => ({ scope: "job", scopeId: id, name })),
    ...sessions.map((session): Payer => ({ scope: "session", scopeId: session.key, name: titleOf(session) })),
  ];
  return <BudgetDialog budget={undefined} payers={payers} onClose={onClose} />;
}

export function BudgetsPage(): ReactNode {
  const [{ t }, at, [adding, setAdding]] = [useTranslation(), useAt(), useState(false)];
  const add = at === undefined && (
    <Button look="primary" icon={Add01Icon} onClick={() => setAdding(true)}>
      {t("budgets.new")}
    </Button>
  );
  return (
    <Page title={t("screens.budgets")} actions={add}>
      <Loaded query={useQuery(budgetsQuery(at))}>
        {(budgets) => (
          <div className="grid grid-cols-1 gap-3">
            <BudgetList budgets={budgets} readOnly={at !== undefined} />
            {budgets.length === 0 ? (
              <EmptyState icon={Coins01Icon} title={t("budgets.empty")} description={t("budgets.how")} />
            ) : (
              <p className="text-muted text-xs">{`${t("budgets.how")} ${t("dispatches.estimate")}`}</p>
            )}
          </div>
        )}
      </Loaded>
      {adding && <NewBudget onClose={() => setAdding(false)} />}
    </Page>
  );
}

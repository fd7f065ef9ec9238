import { Add01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import type { AsOf } from "~/lib/asOf";
import { usePerson } from "~/lib/people";
import { BudgetDialog } from "./BudgetDialog";
import { BudgetList } from "./BudgetList";
import { type BudgetTarget, budgetsQuery } from "./queries";

/** The budgets of one project, crew, mission or job, on its own screen. */
export function ScopedBudgets({ target, at, canAdd }: { target: BudgetTarget; at: AsOf; canAdd: boolean }): ReactNode {
  const { t } = useTranslation();
  const readOnly = !usePerson().isAdmin || at !== undefined;
  const budgets = useQuery(budgetsQuery(at)).data ?? [];
  const [adding, setAdding] = useState(false);
  return (
    <>
      <BudgetList budgets={budgets.filter(({ scopeId }) => scopeId === target.scopeId)} readOnly={readOnly} />
      {canAdd && !readOnly && (
        <Button icon={Add01Icon} className="justify-self-start" onClick={() => setAdding(true)}>
          {t("budgets.new")}
        </Button>
      )}
      {adding && <BudgetDialog budget={undefined} targets={[target]} onClose={() => setAdding(false)} />}
    </>
  );
}

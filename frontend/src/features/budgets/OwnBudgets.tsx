import { Add01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import type { At } from "~/lib/moment";
import { BudgetDialog } from "./BudgetDialog";
import { BudgetList } from "./BudgetList";
import { budgetsQuery, type Payer } from "./queries";

/** The budgets of one crew, mission or job, on its own screen. */
export function OwnBudgets({ payer, at, canAdd }: { payer: Payer; at: At; canAdd: boolean }): ReactNode {
  const [{ t }, budgets = [], [adding, setAdding]] = [
    useTranslation(),
    useQuery(budgetsQuery(at)).data,
    useState(false),
  ];
  return (
    <>
      <BudgetList budgets={budgets.filter(({ scopeId }) => scopeId === payer.scopeId)} readOnly={at !== undefined} />
      {canAdd && at === undefined && (
        <Button icon={Add01Icon} className="justify-self-start" onClick={() => setAdding(true)}>
          {t("budgets.new")}
        </Button>
      )}
      {adding && <BudgetDialog budget={undefined} payers={[payer]} onClose={() => setAdding(false)} />}
    </>
  );
}

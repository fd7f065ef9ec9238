import { Delete02Icon, PencilEdit02Icon } from "@hugeicons/core-free-icons";
import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { MissingPriceActions } from "~/components/domain/MissingPriceActions";
import { IconButton } from "~/components/ui/Button";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { api, call } from "~/lib/api/client";
import { formatCount, formatPercent } from "~/lib/format";
import { useEditedItem } from "~/lib/useEditedItem";
import { BudgetDialog } from "./BudgetDialog";
import type { Budget } from "./queries";
import { spentText } from "./spentText";

const BARS = { ok: "bg-success", warning: "bg-warning", exhausted: "bg-danger" } as const;

function BudgetRow({ budget, readOnly, onEdit }: { budget: Budget; readOnly: boolean; onEdit: () => void }): ReactNode {
  const { t } = useTranslation();
  const [isDeleting, setDeleting] = useState(false);
  const { id, scope, scopeName, period, status, share, limitUsd } = budget;
  const isNamedByScope = scope === "global" || scope === "replays";
  const name = isNamedByScope ? t(`budgets.scopes.${scope}`) : (scopeName ?? t("budgets.gone"));

  const details = [
    !isNamedByScope && t(`budgets.scopes.${scope}`),
    t(`budgets.periods.${period}`),
    period !== "total" && budget.timezone,
  ];

  return (
    <article aria-label={name.slice(0, 200)} className="grid grid-cols-1 gap-2 rounded-lg border bg-card p-4">
      <div className="flex items-center gap-1">
        <div className="min-w-0 flex-1">
          <h3 className="truncate font-heading font-semibold">{name}</h3>
          <p className="truncate text-muted text-xs">{details.filter(Boolean).join(" · ")}</p>
        </div>
        {status !== "ok" && (
          <StatusBadge tone={status === "warning" ? "warning" : "error"}>{t(`budgets.states.${status}`)}</StatusBadge>
        )}
        {!readOnly && <IconButton icon={PencilEdit02Icon} label={t("budgets.edit")} onClick={onEdit} />}
        {!readOnly && <IconButton icon={Delete02Icon} label={t("budgets.delete")} onClick={() => setDeleting(true)} />}
      </div>
      <div aria-hidden className="h-1.5 overflow-hidden rounded-full bg-active">
        <div className={clsx("h-full", BARS[status])} style={{ width: `${Math.min(share, 1) * 100}%` }} />
      </div>
      <p className="flex justify-between gap-4 font-mono text-xs">
        <span>{spentText(budget)}</span>
        <span className="text-muted">
          {limitUsd !== null && budget.uncostedRuns > 0
            ? t("usage.atLeast", { figure: formatPercent(share) })
            : formatPercent(share)}
        </span>
      </p>
      {budget.unpriced.map(({ model, backend, tokens, hasPrice }) => (
        <div key={`${backend} ${model} ${tokens}`} className="flex flex-wrap items-center gap-2">
          <p className={clsx("wrap-anywhere min-w-64 flex-1 text-xs", hasPrice ? "text-muted" : "text-warning")}>
            {t(hasPrice ? "budgets.uncounted" : "budgets.uncountedHeld", { model, tokens: formatCount(tokens) })}
          </p>
          {!hasPrice && !readOnly && <MissingPriceActions model={model} />}
        </div>
      ))}
      {isDeleting && (
        <ConfirmDialog
          label={t("budgets.delete")}
          action={t("common.delete")}
          effect={t("budgets.deleteEffect")}
          run={() => call(api.DELETE("/api/budgets/{id}", { params: { path: { id } } }))}
          onClose={() => setDeleting(false)}
        />
      )}
    </article>
  );
}

export function BudgetList({ budgets, readOnly }: { budgets: Budget[]; readOnly: boolean }): ReactNode {
  const [editing, setEditing] = useState<string>();
  const edited = useEditedItem(budgets, editing, () => setEditing(undefined));
  return (
    <>
      {budgets.map((budget) => (
        <BudgetRow key={budget.id} budget={budget} readOnly={readOnly} onEdit={() => setEditing(budget.id)} />
      ))}
      {edited && <BudgetDialog budget={edited} targets={[]} onClose={() => setEditing(undefined)} />}
    </>
  );
}

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, Select, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { type SaveRequest, useForm } from "~/lib/form";
import type { MaybeDeleted } from "~/lib/useEditedItem";
import { BudgetPreview } from "./BudgetPreview";
import type { Budget, BudgetTarget } from "./queries";

const PERIODS = ["day", "month", "total"] as const;
const SCOPES = ["global", "replays", "user", "project", "crew", "mission", "job", "session"] as const;

interface Props {
  /** Undefined when creating a budget. */
  budget: MaybeDeleted<Budget> | undefined;
  targets: BudgetTarget[];
  onClose: () => void;
}

const keyOf = ({ scope, scopeId }: BudgetTarget): string => `${scope}/${scopeId}`;

type Values = Record<"payer" | "period" | "usd" | "tokens", string>;

const periodOf = (chosen?: string): Budget["period"] | undefined => PERIODS.find((period) => period === chosen);

/** An empty limit is cleared. */
function fieldsOf({ period, usd, tokens }: Partial<Values>): Schemas["BudgetChanges"] {
  const limit = (typed?: string): number | null | undefined => {
    if (typed === undefined) return undefined;
    return typed === "" ? null : Number(typed);
  };
  return { period: periodOf(period), limitUsd: limit(usd), limitTokens: limit(tokens) };
}

function updateBudget(
  { id, version }: Budget,
  { changes, headers }: SaveRequest<Values>,
): Promise<Schemas["OneBudget"]> {
  const body = { ...fieldsOf(changes), version };
  return call(api.PATCH("/api/budgets/{id}", { params: { path: { id } }, headers, body }));
}

export function BudgetDialog({ budget, targets, onClose }: Props): ReactNode {
  const { t } = useTranslation();

  const requireLimit = ({ usd, tokens }: Values): void => {
    if (usd === "" && tokens === "") throw new Error(t("budgets.needsLimit"));
  };

  /** Undefined if the one who pays is gone. */
  const budgetFrom = (values: Values): Schemas["NewBudget"] | undefined => {
    const target = budget ?? targets.find((target) => keyOf(target) === values.payer);
    if (!target) return undefined;
    const { scope, scopeId } = target;
    const timezone = budget?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
    return { ...fieldsOf(values), period: periodOf(values.period) ?? "total", scope, scopeId, timezone };
  };

  const create = async ({ values, headers }: SaveRequest<Values>): Promise<Schemas["OneBudget"]> => {
    requireLimit(values);
    const body = budgetFrom(values);
    if (!body) throw new Error(t("budgets.payerGone"));
    return call(api.POST("/api/budgets", { headers, body }));
  };

  const form = useForm({
    draft: `budget/${budget?.id ?? `new/${targets.length === 1 ? targets.map(keyOf) : ""}`}`,
    saved: {
      payer: targets[0] ? keyOf(targets[0]) : "",
      period: budget?.period ?? "day",
      usd: String(budget?.limitUsd ?? ""),
      tokens: String(budget?.limitTokens ?? ""),
    } as Values,
    version: budget?.version,
    isGone: budget?.isGone,
    save: async (attempt) => {
      requireLimit(attempt.values);
      return budget ? updateBudget(budget, attempt) : create(attempt);
    },
    saveAsNew: create,
    amend: (created, attempt) => updateBudget(created.budget, attempt),
    onSaved: onClose,
    describe: (field) => ({
      label: t(`budgets.fields.${field}`),
      text: field === "period" && budget ? t(`budgets.periods.${budget.period}`) : undefined,
    }),
  });

  const tried = budgetFrom(form.values);

  const group = (scope: BudgetTarget["scope"]): ReactNode => {
    const options = targets
      .filter((target) => target.scope === scope)
      .map((target) => (
        <option key={keyOf(target)} value={keyOf(target)}>
          {target.name.slice(0, 100)}
        </option>
      ));
    if (scope === "global" || scope === "replays" || options.length === 0) return options;
    return (
      <optgroup key={scope} label={t(`budgets.scopes.${scope}`)}>
        {options}
      </optgroup>
    );
  };

  return (
    <FormDialog
      label={t(budget ? "budgets.edit" : "budgets.new")}
      action={t("common.save")}
      form={form}
      onClose={onClose}
    >
      {!budget && (
        <Labelled label={t("budgets.fields.payer")}>
          <Select {...form.bind("payer")}>{SCOPES.map(group)}</Select>
        </Labelled>
      )}
      <Labelled label={t("budgets.fields.period")}>
        <Select {...form.bind("period")}>
          {PERIODS.map((period) => (
            <option key={period} value={period}>
              {t(`budgets.periods.${period}`)}
            </option>
          ))}
        </Select>
      </Labelled>
      <div className="grid grid-cols-2 gap-3">
        <Labelled label={t("budgets.fields.usd")}>
          <TextField type="number" min={0} step="any" {...form.bind("usd")} />
        </Labelled>
        <Labelled label={t("budgets.fields.tokens")}>
          <TextField type="number" min={0} {...form.bind("tokens")} />
        </Labelled>
      </div>
      {tried && <BudgetPreview budget={tried} />}
      <p className="text-muted">{t("budgets.how")}</p>
    </FormDialog>
  );
}

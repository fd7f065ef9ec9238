import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/Dialog";
import { Labelled, Select, TextField } from "~/components/Fields";
import { api, call, type Schemas } from "~/lib/api";
import { type Attempt, useForm } from "~/lib/form";
import type { Current } from "~/lib/useCurrent";
import type { Budget, Payer } from "./queries";

const PERIODS = ["day", "month", "total"] as const;
const SCOPES = ["global", "crew", "mission", "job", "session"] as const;

interface Props {
  /** None for a new one. */
  budget: Current<Budget> | undefined;
  payers: Payer[];
  onClose: () => void;
}

const keyOf = ({ scope, scopeId }: Payer): string => `${scope}/${scopeId}`;

type Values = Record<"payer" | "period" | "usd" | "tokens", string>;

const periodOf = (chosen?: string): Budget["period"] | undefined => PERIODS.find((period) => period === chosen);

/** An empty limit is cleared. */
function termsOf({ period, usd, tokens }: Partial<Values>): Schemas["BudgetChanges"] {
  const limit = (typed?: string): number | null | undefined =>
    typed === undefined ? undefined : typed === "" ? null : Number(typed);
  return { period: periodOf(period), limitUsd: limit(usd), limitTokens: limit(tokens) };
}

function change({ id, version }: Budget, { changes, headers }: Attempt<Values>): Promise<Schemas["OneBudget"]> {
  const body = { ...termsOf(changes), version };
  return call(api.PATCH("/api/budgets/{id}", { params: { path: { id } }, headers, body }));
}

export function BudgetDialog({ budget, payers, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const requireLimit = ({ usd, tokens }: Values): void => {
    if (usd === "" && tokens === "") throw new Error(t("budgets.needsLimit"));
  };
  const create = async ({ values, headers }: Attempt<Values>): Promise<Schemas["OneBudget"]> => {
    requireLimit(values);
    const payer = budget ?? payers.find((payer) => keyOf(payer) === values.payer);
    if (!payer) throw new Error(t("budgets.payerGone"));
    const [{ scope, scopeId }, timezone] = [
      payer,
      budget?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    ];
    const body = { ...termsOf(values), period: periodOf(values.period) ?? "total", scope, scopeId, timezone };
    return call(api.POST("/api/budgets", { headers, body }));
  };
  const form = useForm({
    draft: `budget/${budget?.id ?? `new/${payers.length === 1 ? payers.map(keyOf) : ""}`}`,
    saved: {
      payer: payers[0] ? keyOf(payers[0]) : "",
      period: budget?.period ?? "day",
      usd: String(budget?.limitUsd ?? ""),
      tokens: String(budget?.limitTokens ?? ""),
    } as Values,
    version: budget?.version,
    isGone: budget?.isGone,
    save: async (attempt) => {
      requireLimit(attempt.values);
      return budget ? change(budget, attempt) : create(attempt);
    },
    saveAsNew: create,
    amend: (made, attempt) => change(made.budget, attempt),
    onSaved: onClose,
    describe: (field) => ({
      label: t(`budgets.fields.${field}`),
      text: field === "period" && budget ? t(`budgets.periods.${budget.period}`) : undefined,
    }),
  });
  const group = (scope: Payer["scope"]): ReactNode => {
    const options = payers
      .filter((payer) => payer.scope === scope)
      .map((payer) => (
        <option key={keyOf(payer)} value={keyOf(payer)}>
          {payer.name.slice(0, 100)}
        </option>
      ));
    if (scope === "global" || options.length === 0) return options;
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
      <p className="text-muted">{t("budgets.how")}</p>
    </FormDialog>
  );
}

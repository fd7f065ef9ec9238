import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/Dialog";
import { Labelled, Select, TextField } from "~/components/Fields";
import { api, call } from "~/lib/api";
import type { Budget, Payer } from "./queries";

const PERIODS = ["day", "month", "total"] as const;
const SCOPES = ["global", "crew", "mission", "job", "session"] as const;

interface Props {
  /** None for a new one. */
  budget: Budget | undefined;
  payers: Payer[];
  onClose: () => void;
}

const keyOf = ({ scope, scopeId }: Payer): string => `${scope}/${scopeId}`;

export function BudgetDialog({ budget, payers, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const save = useMutation({
    mutationFn: (field: (name: string) => string) => {
      const limit = (name: string): number | null => (field(name) === "" ? null : Number(field(name)));
      const period = PERIODS.find((period) => period === field("period")) ?? "total";
      const terms = { period, limitUsd: limit("limitUsd"), limitTokens: limit("limitTokens") };
      if (terms.limitUsd === null && terms.limitTokens === null) throw new Error(t("budgets.needsLimit"));
      if (budget) return call(api.PATCH("/api/budgets/{id}", { params: { path: { id: budget.id } }, body: terms }));
      const { scope = "global", scopeId } = payers.find((payer) => keyOf(payer) === field("payer")) ?? {};
      const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
      return call(api.POST("/api/budgets", { body: { ...terms, scope, scopeId, timezone } }));
    },
    onSuccess: onClose,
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
      busy={save.isPending}
      error={save.error}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      {!budget && (
        <Labelled label={t("budgets.fields.payer")}>
          <Select name="payer">{SCOPES.map(group)}</Select>
        </Labelled>
      )}
      <Labelled label={t("budgets.fields.period")}>
        <Select name="period" defaultValue={budget?.period}>
          {PERIODS.map((period) => (
            <option key={period} value={period}>
              {t(`budgets.periods.${period}`)}
            </option>
          ))}
        </Select>
      </Labelled>
      <div className="grid grid-cols-2 gap-3">
        <Labelled label={t("budgets.fields.usd")}>
          <TextField name="limitUsd" type="number" min={0} step="any" defaultValue={budget?.limitUsd ?? ""} />
        </Labelled>
        <Labelled label={t("budgets.fields.tokens")}>
          <TextField name="limitTokens" type="number" min={0} defaultValue={budget?.limitTokens ?? ""} />
        </Labelled>
      </div>
      <p className="text-muted">{t("budgets.how")}</p>
    </FormDialog>
  );
}

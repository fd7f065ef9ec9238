import i18next from "i18next";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schemas } from "~/lib/api/client";
import { formatCost } from "~/lib/format";
import { isRecord } from "~/lib/json";

export type CaseCheck = Schemas["CaseCheck"];

function sentence(check: CaseCheck): string {
  const { t } = i18next;
  switch (check.kind) {
    case "contains":
    case "lacks":
      return t(`caseChecks.says.${check.kind}`, { text: check.text });
    case "matches":
      return t("caseChecks.says.matches", { pattern: check.pattern });
    case "calls":
    case "never_calls": {
      const wanted = Object.entries(isRecord(check.arguments) ? check.arguments : {})
        .map(([name, value]) => `${name} = ${JSON.stringify(value)}`)
        .join(", ");
      return wanted
        ? t(`caseChecks.says.${check.kind}_with`, { tool: check.tool, wanted })
        : t(`caseChecks.says.${check.kind}`, { tool: check.tool });
    }
    case "max_cost":
      return t("caseChecks.says.max_cost", { cost: formatCost(check.usd) });
    case "max_calls":
      return t("caseChecks.says.max_calls", { count: check.count });
    case "rubric":
      return t("caseChecks.says.rubric", { rubric: check.rubric });
    default:
      return t(`caseChecks.kinds.${check.kind}`);
  }
}

/** A check in words. */
export function CheckText({ check }: { check: CaseCheck }): ReactNode {
  // Renders again when the language changes.
  useTranslation();
  return <span className="wrap-anywhere">{sentence(check)}</span>;
}

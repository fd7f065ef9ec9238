import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Notice } from "~/components/ui/Notice";
import { PathList } from "./PathList";
import { hasChanges, type RewindPlan } from "./rewind";

/** What a rewind will restore, and what it cannot. */
export function RewindPlanView({ plan }: { plan: RewindPlan }): ReactNode {
  const { t } = useTranslation();
  const leftAlone = [
    ...plan.conflicts.map(({ path, reason }) => ({ text: path, note: t(`undo.reasons.${reason}`) })),
    ...plan.unattributed.map((path) => ({ text: path, note: t("rewind.unattributed") })),
  ];

  return (
    <>
      {!hasChanges(plan) && <p>{t("rewind.nothing")}</p>}
      {plan.missed && <Notice tone="attention" title={t("changes.missed")} detail={plan.missed} />}
      <PathList title={t("rewind.files")} items={plan.files.map((text) => ({ text }))} />
      <PathList title={t("rewind.learned")} items={plan.learned.map((text) => ({ text }))} />
      <PathList title={t("rewind.leftAlone")} items={leftAlone} />
      <PathList
        title={t("rewind.irreversible")}
        items={plan.irreversible.map(({ action, tool, effect }) => ({
          text: action || tool,
          note: t(`rewind.effects.${effect}`),
        }))}
      />
      {plan.turns > 0 && <p className="text-muted text-xs">{t("rewind.caveat")}</p>}
    </>
  );
}

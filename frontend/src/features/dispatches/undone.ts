import i18next from "i18next";
import { exact } from "~/lib/exact";
import type { Step } from "./queries";

/** A line for each thing that a step which counts as over did not do. */
export function undoneIn({ status, incomplete, refused }: Step): string[] {
  if (status === "skipped") return [i18next.t("steps.states.skipped")];
  return (incomplete ? refused : []).map(({ action, status }) => {
    const outcome = status === "denied" || status === "cancelled" ? status : "expired";
    return `${i18next.t(`approvals.receipts.${outcome}`)} · ${exact(action.slice(0, 300))}`;
  });
}

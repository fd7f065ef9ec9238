import i18next from "i18next";
import { revealHiddenChars } from "~/lib/hiddenChars";
import type { Step } from "./queries";

/** One line for each thing that an ended step did not do: it was skipped, or an action was not approved. */
export function unfinishedWork({ status, incomplete, refused }: Step): string[] {
  if (status === "skipped") return [i18next.t("steps.states.skipped")];
  return (incomplete ? refused : []).map(({ action, status }) => {
    const outcome = status === "denied" || status === "cancelled" ? status : "expired";
    return `${i18next.t(`approvals.receipts.${outcome}`)} · ${revealHiddenChars(action.slice(0, 300))}`;
  });
}

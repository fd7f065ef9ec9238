import i18next from "i18next";
import type { InboxItem } from "./queries";

/** What has happened, in a few words. */
export function itemLabel({ kind, work, budget, unpricedModel, hasProblems }: InboxItem): string {
  if (unpricedModel) return i18next.t("budgets.unpriced", { model: unpricedModel });
  if (budget) return i18next.t(budget.status === "exhausted" ? "budgets.exhausted" : "budgets.warned");
  if (kind === "review") return i18next.t(work?.kind === "mission" ? "steps.waits.review" : "inbox.states.review");
  if (kind === "approval" || kind === "question") return i18next.t(`steps.waits.${kind}`);
  if (kind === "failure") return i18next.t(work?.kind === "suite" ? "inbox.regressed" : "inbox.states.failure");
  return i18next.t(hasProblems ? "inbox.states.problems" : "inbox.states.result");
}

/** The start of a Markdown text, on one line and without its commonest markup. */
export function preview(markdown: string): string {
  return markdown
    .replace(/^\s*(```.*|[-|: ]{3,})$/gm, "")
    .replace(/!?\[([^\]]*)\]\([^)]*\)|^\s*(?:[-*>]|#+) |\*\*|`/gm, "$1")
    .trim()
    .replace(/\s*\n\s*/g, " · ");
}

import i18next from "i18next";
import { standingOf } from "~/components/StepBadge";
import { formatDuration, formatMoment, formatTotal } from "~/lib/format";
import type { Dispatch } from "./queries";
import { undoneIn } from "./undone";

export function asMarkdown(dispatch: Dispatch): string {
  const { goal, startedAt, endedAt, costUsd, closing, steps } = dispatch;
  const [title, ...more] = goal.split("\n");
  const facts = [
    standingOf(dispatch).text,
    formatMoment(startedAt),
    endedAt && formatDuration(endedAt - startedAt),
    costUsd === null ? i18next.t("usage.unknown") : formatTotal(costUsd, dispatch.uncostedRuns),
  ];
  const parts = steps.flatMap((step) => [
    `## ${step.title.replace(/\s+/g, " ")} (${standingOf(step).text})`,
    step.output,
    step.error,
    ...(step.incomplete ? undoneIn(step) : []),
  ]);
  const all = [`# ${title}`, more.join("\n").trim(), facts.filter(Boolean).join(" · "), closing?.output, ...parts];
  return `${all.filter(Boolean).join("\n\n")}\n`;
}

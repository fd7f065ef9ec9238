import i18next from "i18next";
import { stepStatusLabel } from "~/components/domain/statusLabel";
import { formatDateTime, formatDuration, formatTotalCost } from "~/lib/format";
import type { Dispatch } from "./queries";
import { unfinishedWork } from "./unfinishedWork";

export function asMarkdown(dispatch: Dispatch): string {
  const { goal, startedAt, endedAt, costUsd, closing, steps } = dispatch;
  const [title, ...more] = goal.split("\n");
  const facts = [
    stepStatusLabel(dispatch).text,
    formatDateTime(startedAt),
    endedAt && formatDuration(endedAt - startedAt),
    costUsd === null ? i18next.t("usage.unknown") : formatTotalCost(costUsd, dispatch.uncostedRuns),
  ];
  const parts = steps.flatMap((step) => [
    `## ${step.title.replace(/\s+/g, " ")} (${stepStatusLabel(step).text})`,
    step.output,
    step.error,
    ...(step.incomplete ? unfinishedWork(step) : []),
  ]);
  const all = [`# ${title}`, more.join("\n").trim(), facts.filter(Boolean).join(" · "), closing?.output, ...parts];
  return `${all.filter(Boolean).join("\n\n")}\n`;
}

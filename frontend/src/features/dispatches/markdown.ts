import i18next from "i18next";
import { formatCost, formatDuration, formatMoment } from "~/lib/format";
import type { Dispatch } from "./queries";

export function asMarkdown({ goal, status, startedAt, endedAt, costUsd, closing, steps }: Dispatch): string {
  const [title, ...more] = goal.split("\n");
  const facts = [
    i18next.t(`steps.states.${status}`),
    formatMoment(startedAt),
    endedAt && formatDuration(endedAt - startedAt),
    costUsd === null ? i18next.t("usage.unknown") : `≈${formatCost(costUsd)}`,
  ];
  const parts = steps.flatMap((step) => [
    `## ${step.title.replace(/\s+/g, " ")} (${i18next.t(`steps.states.${step.status}`)})`,
    step.output,
    step.error,
  ]);
  const all = [`# ${title}`, more.join("\n").trim(), facts.filter(Boolean).join(" · "), closing?.output, ...parts];
  return `${all.filter(Boolean).join("\n\n")}\n`;
}

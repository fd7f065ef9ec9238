// The checks that a turn suggests for a case made from it.

import i18next from "i18next";
import type { Schemas } from "~/lib/api/client";

type CaseCheck = Schemas["CaseCheck"];

const MAX_TOOLS = 5;
/** A longer reply is seldom repeated word for word. */
const MAX_QUOTED_REPLY = 60;

export interface TurnFacts {
  /** The tool of each call, in order. */
  tools: string[];
  reply: string;
  neededApproval: boolean;
  costUsd: number | null;
  rating?: Pick<Schemas["Rating"], "thumb" | "note">;
}

/** A case starts with `chosen`. A turn with a thumb down is no example, so nothing asks for it to be repeated. */
export function suggestedChecks(facts: TurnFacts): Record<"chosen" | "offered", CaseCheck[]> {
  const { tools, neededApproval, costUsd, rating } = facts;
  const isBad = rating?.thumb === "down";
  const reply = facts.reply.trim();
  const rubric: CaseCheck[] = rating?.note
    ? [{ kind: "rubric", rubric: i18next.t(`saveAsTest.rubrics.${rating.thumb}`, { note: rating.note }) }]
    : [];
  const calls = [...new Set(tools)]
    .slice(0, MAX_TOOLS)
    .map((tool): CaseCheck => ({ kind: isBad ? "never_calls" : "calls", tool }));

  const offered = [...rubric, ...calls];
  if (reply && reply.length <= MAX_QUOTED_REPLY) offered.push({ kind: isBad ? "lacks" : "contains", text: reply });
  if (isBad || !neededApproval) offered.push({ kind: "no_approval" });
  offered.push({ kind: "max_calls", count: tools.length });
  if (costUsd) offered.push({ kind: "max_cost", usd: Number((costUsd * 2).toPrecision(2)) });
  return { chosen: isBad ? rubric : [...rubric, ...calls], offered };
}

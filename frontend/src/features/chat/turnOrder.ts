// Where a turn's steering messages and questions go among its replies.

import type { Schemas } from "~/lib/api/client";

type Reply = Pick<Schemas["Reply"], "number" | "tools">;

/** The number of the reply that a steering message comes before. Undefined if it goes at the end. */
export function replyAfter({ beforeMessage }: Schemas["Steer"], replies: Reply[]): number | undefined {
  return beforeMessage === null ? undefined : replies.find(({ number }) => number >= beforeMessage)?.number;
}

/** The number of the reply that a question comes after. Undefined if it goes at the end. */
export function replyBefore({ message, status, askedAt }: Schemas["Question"], replies: Reply[]): number | undefined {
  if (message != null) return replies.find(({ number }) => number === message)?.number;
  if (status === "pending") return undefined;
  return replies.findLast(({ tools }) => tools.some(({ startedAt }) => startedAt <= Date.parse(askedAt)))?.number;
}

/** The number of the first reply that was written after a compaction. Undefined if there is none yet. */
export function replyAfterCompaction(at: number, replies: Reply[]): number | undefined {
  return replies[replies.findLastIndex(({ tools }) => tools.some(({ startedAt }) => startedAt <= at)) + 1]?.number;
}

import i18next from "i18next";
import type { Schemas } from "~/lib/api/client";
import { formatCount } from "~/lib/format";

/** The fields of a retention policy. */
export const AGES = ["chatDays", "modelRequestDays", "checkpointDays"] as const;

export function describeExpired({ chats, modelRequests, checkpoints }: Schemas["ExpiredCounts"]): string {
  return i18next.t("retention.counts", {
    chats: formatCount(chats),
    requests: formatCount(modelRequests),
    checkpoints: formatCount(checkpoints),
  });
}

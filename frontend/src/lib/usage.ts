import type { Schemas } from "~/lib/api/client";

export function totalTokens(usage: Schemas["Usage"]): number {
  return usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens + usage.outputTokens;
}

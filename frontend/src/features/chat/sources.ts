// What a turn's research drew on: the results of its searches, the pages that it fetched, and the links that it cites.

import type { Schemas } from "~/lib/api/client";
import { isRecord } from "~/lib/json";
import { parseToolResult } from "~/lib/tools/toolResult";

type Call = Pick<Schemas["Tool"], "name" | "result">;

export interface Source {
  url: string;
  title: string;
  excerpt: string;
  isCited: boolean;
  /** Undefined if the reply cites a page that no tool returned. */
  seen?: "found" | "read";
}

export function isResearch({ name, result }: Call): boolean {
  return result != null && /(search|fetch|extract|navigate|crawl)/.test(name) && /"url": ?"http/.test(result);
}

function pagesIn(value: unknown, depth = 0): Record<string, unknown>[] {
  if (isRecord(value) && typeof value.url === "string") return value.error ? [] : [value];
  const parts = isRecord(value) ? Object.values(value) : value;
  return Array.isArray(parts) && depth < 4 ? parts.flatMap((part) => pagesIn(part, depth + 1)) : [];
}

/** The cited ones first, in the reply's order. */
export function sourcesOf(tools: Call[], cited: { url: string; title: string }[]): Source[] {
  const sources = new Map<string, Source>();
  const normalise = (url: string) => url.replace(/\/?(#.*)?$/, "");
  const textOf = (value: unknown): string => (typeof value === "string" ? value.slice(0, 240) : "");
  for (const link of cited) {
    if (!sources.has(normalise(link.url))) sources.set(normalise(link.url), { ...link, excerpt: "", isCited: true });
  }
  for (const tool of tools.filter(isResearch)) {
    for (const page of pagesIn(parseToolResult(tool.result ?? ""))) {
      const url = String(page.url);
      const known = sources.get(normalise(url));
      sources.set(normalise(url), {
        url,
        title: textOf(page.title) || known?.title || url,
        excerpt: known?.excerpt || textOf(page.description ?? page.content),
        isCited: !!known?.isCited,
        seen: known?.seen === "read" || !tool.name.includes("search") ? "read" : "found",
      });
    }
  }
  return [...sources.values()].filter(({ url }) => /^https?:/.test(url) && URL.canParse(url));
}

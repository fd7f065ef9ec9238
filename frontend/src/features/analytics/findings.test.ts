import i18next from "i18next";
import { expect, test } from "vitest";
import type { Schemas } from "~/lib/api/client";
import { en } from "~/locales/en";
import { findings } from "./findings";

await i18next.init({ lng: "en", resources: { en: { translation: en } } });

function figures(
  costUsd: number | null,
  inputTokens: number,
  more: Partial<Schemas["Figures"]> = {},
): Schemas["Figures"] {
  const usage = { inputTokens, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
  return { costUsd, usage, errors: 0, unpricedRuns: 0, unmeasuredRuns: 0, ...more } as Schemas["Figures"];
}

function breakdown(previous: Schemas["Figures"], ...works: [string, number, number][]): Schemas["Breakdown"] {
  const spent = (costUsd: number) => ({ costUsd, tokens: costUsd * 100, uncostedRuns: 0 });
  const items = works.map(([name, now, before]) => ({ work: { name }, spent: spent(now), previous: spent(before) }));
  return { previous, items } as Schemas["Breakdown"];
}

test("it names the change, the costliest work and the largest rise", () => {
  expect(
    findings(figures(10, 1000, { errors: 3 }), breakdown(figures(8, 800), ["Tides", 6, 7], ["Charts", 4, 1])),
  ).toEqual([
    "You spent $10.00, 25% more than in the period before ($8.00).",
    "“Tides” cost most: $6.00, or 60% of the total.",
    "“Charts” rose most, from $1.00 to $4.00.",
    "Errors rose from 0 to 3.",
  ]);
});

test("a cost that leaves turns out is not compared", () => {
  expect(findings(figures(1, 400, { unpricedRuns: 1 }), breakdown(figures(8, 800)))).toEqual([
    "You used 400 tokens, 50% less than in the period before (800 tokens).",
    "That cost at least $1.00.",
  ]);
});

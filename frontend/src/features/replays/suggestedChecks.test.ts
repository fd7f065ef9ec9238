import i18next from "i18next";
import { expect, test } from "vitest";
import { en } from "~/locales/en";
import { suggestedChecks } from "./suggestedChecks";

await i18next.init({ lng: "en", resources: { en: { translation: en } } });

const TURN = { tools: ["terminal", "terminal"], reply: "Paris", neededApproval: false, costUsd: 0.0123 };

test("a case starts by asking for each tool that the turn called", () => {
  const { chosen, offered } = suggestedChecks(TURN);
  expect(chosen).toEqual([{ kind: "calls", tool: "terminal" }]);
  expect(offered).toContainEqual({ kind: "max_cost", usd: 0.025 });
});

test("a turn with a thumb down starts with its note as a rubric, and is not asked for again", () => {
  const { chosen, offered } = suggestedChecks({ ...TURN, rating: { thumb: "down", note: "Wrong city" } });
  expect(chosen).toEqual([{ kind: "rubric", rubric: expect.stringContaining("Wrong city") }]);
  expect(offered).toContainEqual({ kind: "lacks", text: "Paris" });
  expect(offered.map(({ kind }) => kind)).not.toContain("calls");
});

import { expect, test } from "vitest";
import { en } from "./en";
import { zhCN } from "./zh-CN";

function placeholders(texts: object): unknown {
  const of = (value: string | object) =>
    typeof value === "string" ? (value.match(/{{\w+}}/g) ?? []).sort() : placeholders(value);
  return Object.fromEntries(Object.entries(texts).map(([key, value]) => [key, of(value)]));
}

test("each Chinese text takes the same values as its English one", () => {
  // The server has the English of these.
  const { builtInTemplates: _, builtInRoles: __, builtInSteps: ___, ...shared } = zhCN;
  expect(placeholders(shared)).toEqual(placeholders(en));
});

import { expect, test } from "vitest";
import { CODES, settingThatMends } from "./settingThatMends";

const catalogue = import.meta.glob<string>("../../../../domain/src/problem/catalogue/*.rs", {
  query: "?raw",
  import: "default",
  eager: true,
});

test("every code is one that the server has", () => {
  const known = Object.values(catalogue).flatMap((source) => source.match(/(?<=^ {4})\w+/gm) ?? []);
  expect(
    Object.values(CODES)
      .flat()
      .filter((code) => !known.includes(code)),
  ).toEqual([]);
});

test("the code decides before the cause, and what no setting mends has no link", () => {
  expect(settingThatMends({ code: "model_not_offered", cause: "rejected" })).toBe("providers");
  expect(settingThatMends({ code: null, cause: "provider" })).toBe("providers");
  expect(settingThatMends({ code: "studio_restarted", cause: "studio_restarted" })).toBeUndefined();
});

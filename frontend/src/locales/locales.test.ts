import { expect, test } from "vitest";
import { LANGUAGES, languageFor } from "~/lib/languages";
import { en } from "./en";
import zhCN from "./zh-CN.json";

const FILES = import.meta.glob<object>("./*.json", { eager: true, import: "default" });
const PLURAL = /_(one|few|many|other)$/;

function flatten(texts: object, prefix = ""): [string, string][] {
  return Object.entries(texts).flatMap(([key, value]) =>
    typeof value === "string" ? [[prefix + key, value]] : flatten(value, `${prefix}${key}.`),
  );
}

/** A singular may spell its number out. */
function placeholders([key, text]: [string, string]) {
  const found = text.match(/{{\w+}}|<\/?\w+ ?\/?>/g) ?? [];
  return [key, found.filter((mark) => !key.endsWith("_one") || mark !== "{{count}}").sort()];
}

test.each(LANGUAGES.slice(1))("%s has every text, in each plural form, with the same values as in English", (code) => {
  const forms = new Intl.PluralRules(code).resolvedOptions().pluralCategories;
  const wanted = flatten(en).flatMap(([key, text]): [string, string][] => {
    if (key.endsWith("_one")) return forms.includes("one") ? [[key, text]] : [];
    if (!key.endsWith("_other")) return [[key, text]];
    return forms.filter((form) => form !== "one").map((form) => [key.replace(PLURAL, `_${form}`), text]);
  });
  // The server has the English of these.
  const builtIn = flatten(zhCN).filter(([key]) => key.startsWith("builtIn"));

  expect(Object.fromEntries(flatten(FILES[`./${code}.json`] ?? {}).map(placeholders))).toEqual(
    Object.fromEntries([...wanted, ...builtIn].map(placeholders)),
  );
});

test("the browser's first language that Studio has is chosen", () => {
  expect(languageFor(["pt-BR", "en"])).toBe("pt");
  expect(languageFor(["zh-TW"])).toBe("zh-CN");
  expect(languageFor(["nl", "en-GB", "de"])).toBe("en");
  expect(languageFor(["fi", "de-AT"])).toBe("de");
  expect(languageFor(["fi"])).toBe("en");
});

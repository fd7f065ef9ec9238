import { expect, test } from "vitest";
import { revealHiddenChars } from "./hiddenChars";

test("characters that hide or reorder part of a command are spelled out", () => {
  expect(revealHiddenChars("echo ok\u202e; rm -rf ~\r")).toBe("echo ok⟨U+202E⟩; rm -rf ~⟨U+000D⟩");
});

test("ordinary text in any script is left alone", () => {
  expect(revealHiddenChars("ls\t'你好 🌍'\nls")).toBe("ls\t'你好 🌍'\nls");
});

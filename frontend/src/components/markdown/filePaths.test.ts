import { expect, test } from "vitest";
import { looksLikePath } from "./filePaths";

test.each(["src/app.ts:12", "报告 一.docx", ".env", "bin/run", "Makefile", "/srv/app/(shop)/page.tsx"])(
  "%s may be a file",
  (code) => expect(looksLikePath(code)).toBe(true),
);

test.each(["useState", "1.5", "rm -rf a.txt", "https://example.com/a.png", "*.ts", "src/", "x = a.b", "print(a.b)"])(
  "%s is not looked up",
  (code) => expect(looksLikePath(code)).toBe(false),
);

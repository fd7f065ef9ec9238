import { expect, test } from "vitest";
import { readDelimited } from "./readDelimited";
import { MAX_ROWS } from "./sheets";

const utf8 = (text: string) => new TextEncoder().encode(text).buffer;
const utf16 = (text: string) => Uint16Array.from(`\ufeff${text}`, (letter) => letter.charCodeAt(0)).buffer;

test.each([
  ["commas", utf8('城市,price\nOslo,"1,5"\n')],
  ["a byte order mark and CRLF", utf8('\ufeff城市,price\r\nOslo,"1,5"\r\n')],
  ["semicolons and a decimal comma", utf8("城市;price\nOslo;1,5")],
  ["Excel's hint", utf8("sep=;\n城市;price\nOslo;1,5")],
  ["UTF-16 and tabs", utf16("城市\tprice\r\nOslo\t1,5\r\n")],
])("a table with %s is read", (_, bytes) => {
  expect(readDelimited(bytes).sheet.rows).toEqual([
    ["城市", "price"],
    ["Oslo", "1,5"],
  ]);
});

test("a table is cut only when it has more rows than the limit", () => {
  expect(readDelimited(utf8("a,b\n".repeat(MAX_ROWS))).sheet.isCut).toBe(false);
  expect(readDelimited(utf8("a,b\n".repeat(MAX_ROWS + 1))).sheet.isCut).toBe(true);
});

test("an unclosed quote and an unknown encoding are reported", () => {
  expect(readDelimited(utf8('a,b\n1,"2\n3,4')).badQuoteRow).toBe(2);
  expect(readDelimited(Uint8Array.of(0x61, 0xe9, 0x2c, 0x62).buffer).isMisread).toBe(true);
});

import { expect, test } from "vitest";
import { withDeltas } from "./deltas";

const parts = ["你", "好 ", "🌍", " done"];
const received = (...numbers: number[]) => new Map(numbers.map((number) => [number, parts[number] ?? ""]));
const fetched = (count: number) => ({ text: parts.slice(0, count).join(""), parts: count, complete: false });

test("wherever the fetch and the stream overlap, the text is there once", () => {
  for (let count = 0; count <= parts.length; count += 1) {
    for (let first = 0; first <= count; first += 1) {
      expect(withDeltas(fetched(count), received(...[0, 1, 2, 3].slice(first)))).toBe("你好 🌍 done");
    }
  }
});

test("text after a missed delta waits for the next fetch", () => {
  expect(withDeltas(fetched(1), received(1, 3))).toBe("你好 ");
});

test("a completed message is exactly what was stored", () => {
  expect(withDeltas({ text: "revised", parts: 1, complete: true }, received(1, 2))).toBe("revised");
});

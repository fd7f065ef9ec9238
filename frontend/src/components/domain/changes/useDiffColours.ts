import { useEffect, useState } from "react";
import type { Span } from "~/components/markdown/highlight";
import { type DiffLine, isCode } from "./diffLines";

const LINES_AT_ONCE = 200;

/** Each hunk's two sides are separate texts, so that a string that one of them opens does not colour the other. */
function passages(lines: DiffLine[]): DiffLine[][] {
  const parts: DiffLine[][] = [];
  for (const line of lines) {
    if (line.kind === "hunk" || parts.at(-1)?.length === LINES_AT_ONCE) parts.push([]);
    if (isCode(line)) parts.at(-1)?.push(line);
  }
  return parts.flatMap((part) => [
    part.some(({ kind }) => kind === "removed") ? part.filter(({ kind }) => kind !== "added") : [],
    part.filter(({ kind }) => kind !== "removed"),
  ]);
}

const colours = new WeakMap<DiffLine, Span[]>();

/** Highlights the lines a part at a time. The returned function gives a line's spans once they are known. */
export function useDiffColours(path: string, lines: DiffLine[]): (line: DiffLine) => Span[] | undefined {
  const [, setColoured] = useState<DiffLine[]>();

  useEffect(() => {
    let isCurrent = true;
    const colour = async (): Promise<void> => {
      const { highlightLines, languageOf } = await import("~/components/markdown/highlight");
      for (const passage of passages(lines)) {
        if (passage.every((line) => colours.has(line))) continue;
        const spans = await highlightLines(passage.map(({ text }) => text).join("\n"), languageOf(path));
        for (const [index, line] of passage.entries()) if (spans?.[index]) colours.set(line, spans[index]);
        await new Promise((resolve) => setTimeout(resolve));
        if (!isCurrent) return;
      }
      setColoured(lines);
    };
    // If highlighting fails, the diff is still shown as plain text.
    colour().catch(console.warn);
    return () => {
      isCurrent = false;
    };
  }, [path, lines]);

  return (line) => colours.get(line);
}

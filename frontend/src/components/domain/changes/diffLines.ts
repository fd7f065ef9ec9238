// Reads one file's unified diff into numbered lines.

export interface DiffLine {
  /** Its place among the diff's lines. */
  index: number;
  /** A `hunk` line begins a run of lines, and `noNewline` says that the line above ends its file without one. */
  kind: "hunk" | "context" | "added" | "removed" | "noNewline";
  text: string;
  before?: number;
  after?: number;
  hasCarriageReturn?: boolean;
}

export function parseDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let before = 0;
  let after = 0;
  for (const [, raw = "", ending] of diff.matchAll(/([^\r\n]+)(\r\n|\r|\n|$)/g)) {
    const index = lines.length;
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(raw);
    const content = { index, text: raw.slice(1), hasCarriageReturn: ending?.startsWith("\r") };
    if (hunk) {
      before = Number(hunk[1]);
      after = Number(hunk[2]);
      lines.push({ index, kind: "hunk", text: raw });
    } else if (index > 0) {
      if (raw.startsWith("+")) lines.push({ ...content, kind: "added", after: after++ });
      else if (raw.startsWith("-")) lines.push({ ...content, kind: "removed", before: before++ });
      else if (raw.startsWith("\\")) lines.push({ index, kind: "noNewline", text: "" });
      else lines.push({ ...content, kind: "context", before: before++, after: after++ });
    }
  }
  return lines;
}

export function isCode({ kind }: DiffLine): boolean {
  return kind !== "hunk" && kind !== "noNewline";
}

export interface SplitRow {
  index: number;
  left?: DiffLine;
  right?: DiffLine;
}

/** Sets each run of removed lines beside the added lines that follow it. */
export function splitRows(lines: DiffLine[]): SplitRow[] {
  const rows: SplitRow[] = [];
  let firstUnpaired = 0;
  let side: DiffLine["kind"] = "context";
  for (const line of lines) {
    if (line.kind !== "noNewline") side = line.kind;
    if (side === "removed") {
      rows.push({ index: line.index, left: line });
    } else if (side === "added") {
      const row = rows[firstUnpaired++];
      if (row) row.right = line;
      else rows.push({ index: line.index, right: line });
    } else {
      firstUnpaired = rows.push({ index: line.index, left: line, right: line });
    }
  }
  return rows;
}

/** The last line of a Markdown text, shortened and without its markup. */
export function lastLine(text: string): string {
  const trimmed = text.replace(/```\s*$/, "").trimEnd();
  const rawLine = trimmed.slice(Math.max(trimmed.lastIndexOf("\n") + 1, trimmed.length - 1000));
  const line = rawLine.replace(/\[([^\]]*)\]\([^)]*\)|^\s*(?:[-*>]|#+) |\*\*|`/g, "$1");
  return line.length > 120 ? `…${[...line.slice(-240)].slice(-100).join("")}` : line;
}

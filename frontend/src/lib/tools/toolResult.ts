// Reads a tool's result, which is a text that is usually JSON.

const UNTRUSTED = /^<untrusted_tool_result[^\n]*\n[^\n]*\n\n([\s\S]*)\n<\/untrusted_tool_result>/;

/** Undefined unless the text is a JSON object or array. */
export function parseStructured(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * `value` is the parsed JSON, or else the text, without the warning that Hermes wraps around web content. `note` is what
 * Hermes appended for the model after a blank line, such as a hint that there are more matches.
 */
export function readToolResult(result: string): { value: unknown; note: string } {
  const text = result.replace(UNTRUSTED, "$1");
  const whole = parseStructured(text);
  if (whole !== undefined) return { value: whole, note: "" };
  const gap = text.indexOf("\n\n");
  const value = gap > 0 ? parseStructured(text.slice(0, gap)) : undefined;
  return value === undefined ? { value: text, note: "" } : { value, note: text.slice(gap).trim() };
}

export function parseToolResult(result: string): unknown {
  return readToolResult(result).value;
}

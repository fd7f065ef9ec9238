const ENCODINGS_BY_MARK: Record<string, string> = { "255,254": "utf-16le", "254,255": "utf-16be" };

/** Reads UTF-8, or UTF-16 that begins with a byte order mark. */
export function decodeText(bytes: ArrayBuffer): string {
  return new TextDecoder(ENCODINGS_BY_MARK[new Uint8Array(bytes.slice(0, 2)).join()] ?? "utf-8").decode(bytes);
}

export const isBinary = (text: string): boolean => text.includes("\0");

/** Whether some bytes were not valid in the encoding. */
export const isMisread = (text: string): boolean => text.includes("\ufffd");

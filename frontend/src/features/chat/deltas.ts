/** The deltas received for a message, by part number. */
export type Deltas = ReadonlyMap<number, string>;

/**
 * Appends to a fetched message the deltas that follow it. Deltas that it already contains are skipped, and appending
 * stops at the first missing one.
 */
export function withDeltas(message: { text: string; parts: number; complete: boolean }, deltas?: Deltas): string {
  let text = message.text;
  for (let part = message.parts; !message.complete && deltas?.has(part); part += 1) text += deltas.get(part);
  return text;
}

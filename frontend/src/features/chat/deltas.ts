/** A message's deltas as they were heard, by their number. */
export type Deltas = ReadonlyMap<number, string>;

/**
 * A fetched message, continued with the deltas that came after it. Whichever of the two arrived
 * first, nothing shows twice, and nothing shows across a gap.
 */
export function continued(message: { text: string; parts: number; complete: boolean }, deltas?: Deltas): string {
  let text = message.text;
  for (let part = message.parts; !message.complete && deltas?.has(part); part += 1) text += deltas.get(part);
  return text;
}

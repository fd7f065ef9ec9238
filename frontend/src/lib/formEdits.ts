// Tracks a form's edits apart from its saved values. An untouched field follows the server. A field that both the user
// and the server have changed is a conflict.

import { isDeepEqual } from "./json";

/** For each edited field, its value when editing began and its value now. */
export type Edits<V> = { [Field in keyof V]?: { from: V[Field]; to: V[Field] } };

function entriesOf<V>(edits: Edits<V>): [keyof V, { from: V[keyof V]; to: V[keyof V] }][] {
  return Object.entries(edits) as never;
}

export function withEdit<V>(edits: Edits<V>, saved: V, part: Partial<V>): Edits<V> {
  const next = { ...edits };
  for (const field of Object.keys(part) as (keyof V)[]) {
    const earlier = edits[field];
    const from = earlier ? earlier.from : saved[field];
    const to = part[field] as V[keyof V];
    if (isDeepEqual(to, saved[field])) delete next[field];
    else next[field] = { from, to };
  }
  return next;
}

export function changesIn<V>(edits: Edits<V>, saved: V): Partial<V> {
  const changed = entriesOf(edits).filter(([field, { to }]) => !isDeepEqual(to, saved[field]));
  return Object.fromEntries(changed.map(([field, { to }]) => [field, to])) as Partial<V>;
}

/**
 * Returns the edited fields that someone else has changed too. `sent` holds this form's own requests whose replies were
 * lost. They may have been saved, so their values are not conflicts.
 */
export function conflictsIn<V>(edits: Edits<V>, saved: V, sent: V[]): (keyof V)[] {
  // The server trims what it is sent.
  const trimmed = (value: unknown): unknown => (typeof value === "string" ? value.trim() : value);
  const conflicts = entriesOf(edits).filter(([field, { from, to }]) => {
    const ownValues = [from, to, ...sent.map((values) => values[field])];
    return ownValues.every((own) => !isDeepEqual(trimmed(own), trimmed(saved[field])));
  });
  return conflicts.map(([field]) => field);
}

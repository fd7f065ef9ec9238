// What a person has changed in a form, kept apart from what is saved. A field that they have not touched
// follows the server, and one that both sides have changed is a clash.

import { isSame } from "./json";

/** For each field, what it was when the typing began, and what it is now. */
export type Edits<V> = { [Field in keyof V]?: { from: V[Field]; to: V[Field] } };

function entriesOf<V>(edits: Edits<V>): [keyof V, { from: V[keyof V]; to: V[keyof V] }][] {
  return Object.entries(edits) as never;
}

export function withEdit<V>(edits: Edits<V>, saved: V, part: Partial<V>): Edits<V> {
  const next = { ...edits };
  for (const field of Object.keys(part) as (keyof V)[]) {
    const [from, to] = [(edits[field] ?? { from: saved[field] }).from, part[field] as V[keyof V]];
    if (isSame(to, saved[field])) delete next[field];
    else next[field] = { from, to };
  }
  return next;
}

export function changesIn<V>(edits: Edits<V>, saved: V): Partial<V> {
  const changed = entriesOf(edits).filter(([field, { to }]) => !isSame(to, saved[field]));
  return Object.fromEntries(changed.map(([field, { to }]) => [field, to])) as Partial<V>;
}

/** `sent` are this form's own tries whose answers were lost. What they may have saved is nobody else's change. */
export function clashesIn<V>(edits: Edits<V>, saved: V, sent: V[]): (keyof V)[] {
  // The server trims what it is sent.
  const trimmed = (value: unknown): unknown => (typeof value === "string" ? value.trim() : value);
  const clashes = entriesOf(edits).filter(([field, { from, to }]) =>
    [from, to, ...sent.map((values) => values[field])].every((known) => !isSame(trimmed(known), trimmed(saved[field]))),
  );
  return clashes.map(([field]) => field);
}

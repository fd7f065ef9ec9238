// Wraps localStorage. It may be full or disabled, and the app must work without it.

import { createStore, type Store } from "./store";

const PREFIX = "hermes-studio.";

export function loadLocal(name: string): string | null {
  return loadUnprefixed(PREFIX + name);
}

/** Reads a key without Studio's prefix, as 1.20 saved it. */
export function loadUnprefixed(key: string): string | null {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

export function localNames(): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
  } catch {
    return [];
  }
}

/** An empty value deletes the key. */
export function saveLocal(name: string, value: string): void {
  saveUnprefixed(PREFIX + name, value);
}

export function saveUnprefixed(key: string, value: string): void {
  try {
    if (value) localStorage.setItem(key, value);
    else localStorage.removeItem(key);
  } catch (error) {
    console.warn(`${key} will not outlast this page`, error);
  }
}

/** Calls `listener` when another window changes the value. */
export function watchLocal(name: string, listener: () => void): void {
  addEventListener("storage", ({ key }) => {
    if (key === PREFIX + name) listener();
  });
}

/** A store for one of a fixed set of values. It is kept across visits and shared by all windows. */
export function storedChoice<T extends string>(name: string, choices: readonly T[], fallback: T): Store<T> {
  const stored = (): T => choices.find((choice) => choice === loadLocal(name)) ?? fallback;
  const store = createStore(stored());
  watchLocal(name, () => store.set(stored()));
  const set = (value: T): void => {
    saveLocal(name, value);
    store.set(value);
  };
  return { ...store, set };
}

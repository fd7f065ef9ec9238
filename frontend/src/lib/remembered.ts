// What this browser remembers. Storage may be full or switched off, and the app works without it.

import { createStore, type Store } from "./store";

const PREFIX = "hermes-studio.";

export function recall(name: string): string | null {
  return recallOld(PREFIX + name);
}

/** By its whole key, as 1.20 saved it. */
export function recallOld(key: string): string | null {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

export function rememberedNames(): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
  } catch {
    return [];
  }
}

/** An empty value forgets. */
export function remember(name: string, value: string): void {
  rememberOld(PREFIX + name, value);
}

export function rememberOld(key: string, value: string): void {
  try {
    if (value) localStorage.setItem(key, value);
    else localStorage.removeItem(key);
  } catch (error) {
    console.warn(`${key} will not outlast this page`, error);
  }
}

/** Hears when another window changes it. */
export function watchRemembered(name: string, listener: () => void): void {
  addEventListener("storage", ({ key }) => key === PREFIX + name && listener());
}

/** One of a few choices, kept across visits and shared by all windows. */
export function preference<T extends string>(name: string, choices: readonly T[], fallback: T): Store<T> {
  const stored = (): T => choices.find((choice) => choice === recall(name)) ?? fallback;
  const store = createStore(stored());
  watchRemembered(name, () => store.set(stored()));
  const set = (value: T): void => {
    remember(name, value);
    store.set(value);
  };
  return { ...store, set };
}

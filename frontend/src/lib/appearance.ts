// The theme and the accent, as attributes of the document's root.

import { preference } from "./remembered";

export const THEMES = [
  "hermes-os",
  "hermes-official",
  "hermes-classic",
  "hermes-slate",
  "hermes-mono",
  "hermes-light",
] as const;
export const ACCENTS = ["theme", "orange", "purple", "blue", "green"] as const;

export const theme = preference("theme", THEMES, "hermes-os");
export const accent = preference("accent", ACCENTS, "theme");

export function applyAppearance(): void {
  const apply = (): void => {
    Object.assign(document.documentElement.dataset, { theme: theme.get(), accent: accent.get() });
  };
  apply();
  theme.subscribe(apply);
  accent.subscribe(apply);
}

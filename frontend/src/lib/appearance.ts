// The theme, the accent and the look of code, set on the document's root.

import { legacyPreferences, preferences } from "./preferences";
import { loadUnprefixed, storedChoice } from "./storage";
import { createStore } from "./store";

export const THEMES = [
  "hermes-os",
  "hermes-official",
  "hermes-classic",
  "hermes-slate",
  "hermes-mono",
  "hermes-light",
  "system",
] as const;
export const ACCENTS = ["theme", "orange", "purple", "blue", "green"] as const;

export const theme = storedChoice(
  "theme",
  THEMES,
  THEMES.find((id) => id === loadUnprefixed("hermes-theme")) ?? "hermes-os",
);
export const accent = storedChoice(
  "accent",
  ACCENTS,
  ACCENTS.find((id) => id === legacyPreferences().accentColor) ?? "theme",
);
/** The theme in use, with `system` resolved to light or dark. */
export const resolvedTheme = createStore("");

export function applyAppearance(): void {
  const root = document.documentElement;
  const prefersLight = matchMedia("(prefers-color-scheme: light)");
  const apply = (): void => {
    const { editorFontSize, editorWordWrap } = preferences.get();
    const systemTheme = prefersLight.matches ? "hermes-light" : "hermes-os";
    resolvedTheme.set(theme.get() === "system" ? systemTheme : theme.get());
    Object.assign(root.dataset, { theme: resolvedTheme.get(), accent: accent.get() });
    root.style.setProperty("--code-size", `${editorFontSize}px`);
    root.style.setProperty("--code-wrap", editorWordWrap ? "pre-wrap" : "pre");
    // This colours the window's frame when Studio is installed as an app.
    document
      .querySelector("meta[name=theme-color]")
      ?.setAttribute("content", getComputedStyle(root).getPropertyValue("--theme-bg"));
  };
  apply();
  for (const store of [theme, accent, preferences]) store.subscribe(apply);
  prefersLight.addEventListener("change", apply);
}

// The theme, the accent and the look of code, set on the document's root.

import { oldPreferences, preferences } from "./preferences";
import { preference, recallOld } from "./remembered";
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

export const theme = preference("theme", THEMES, THEMES.find((id) => id === recallOld("hermes-theme")) ?? "hermes-os");
export const accent = preference(
  "accent",
  ACCENTS,
  ACCENTS.find((id) => id === oldPreferences().accentColor) ?? "theme",
);
/** With `system` resolved. */
export const shownTheme = createStore("");

export function applyAppearance(): void {
  const [root, light] = [document.documentElement, matchMedia("(prefers-color-scheme: light)")];
  const apply = (): void => {
    const { editorFontSize, editorWordWrap } = preferences.get();
    shownTheme.set(theme.get() === "system" ? (light.matches ? "hermes-light" : "hermes-os") : theme.get());
    Object.assign(root.dataset, { theme: shownTheme.get(), accent: accent.get() });
    root.style.setProperty("--code-size", `${editorFontSize}px`);
    root.style.setProperty("--code-wrap", editorWordWrap ? "pre-wrap" : "pre");
    // The window's frame, when Studio is installed.
    document
      .querySelector("meta[name=theme-color]")
      ?.setAttribute("content", getComputedStyle(root).getPropertyValue("--theme-bg"));
  };
  apply();
  for (const store of [theme, accent, preferences]) store.subscribe(apply);
  light.addEventListener("change", apply);
}

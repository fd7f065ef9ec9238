// Display and notification preferences, stored in this browser. They keep 1.20's names, so that its saved values carry
// over.

import { isRecord } from "./json";
import { loadLocal, loadUnprefixed, saveLocal, watchLocal } from "./storage";
import { createStore, useStore } from "./store";

export const NAV_MODES = ["dock", "integrated", "scroll-hide"] as const;

const DEFAULTS = {
  sidebarHidden: false,
  inspectorOpen: false,
  showSystemMetricsFooter: false,
  mobileChatNavMode: "dock",
  editorFontSize: 13,
  editorWordWrap: true,
  editorMinimap: false,
  notificationsEnabled: true,
  usageThreshold: 80,
  smartSuggestionsEnabled: false,
  preferredBudgetModel: "",
  preferredPremiumModel: "",
  onlySuggestCheaper: false,
  displayName: "",
  avatarDataUrl: "",
  showToolMessages: true,
  showReasoningBlocks: true,
  /** Model names, one per line. */
  pinnedModels: "",
};

export type Preferences = typeof DEFAULTS;

/** 1.20 wrapped them in `state.settings`. */
function parse(json: string | null): Record<string, unknown> {
  try {
    const saved: unknown = JSON.parse(json ?? "{}");
    const state = isRecord(saved) && isRecord(saved.state) ? saved.state : saved;
    const settings = isRecord(state) && isRecord(state.settings) ? state.settings : state;
    return isRecord(settings) ? settings : {};
  } catch {
    return {};
  }
}

export function legacyPreferences(): Record<string, unknown> {
  return parse(loadUnprefixed("hermes-settings") ?? loadUnprefixed("hermes-studio-settings"));
}

function stored(): Preferences {
  const own = loadLocal("preferences");
  const saved = own === null ? legacyPreferences() : parse(own);
  const valid = Object.entries(DEFAULTS).filter(([name, value]) => typeof saved[name] === typeof value);
  return { ...DEFAULTS, ...Object.fromEntries(valid.map(([name]) => [name, saved[name]])) };
}

export const preferences = createStore(stored());
watchLocal("preferences", () => preferences.set(stored()));

export function setPreferences(changes: Partial<Preferences>): void {
  preferences.set({ ...preferences.get(), ...changes });
  saveLocal("preferences", JSON.stringify(preferences.get()));
}

export function usePreferences(): Preferences {
  return useStore(preferences);
}

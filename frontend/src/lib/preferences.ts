// How this browser shows and alerts. The names are those of 1.20, whose saved values are taken over.

import { isRecord } from "./json";
import { recall, recallOld, remember, watchRemembered } from "./remembered";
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
  /** One on each line. */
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

export function oldPreferences(): Record<string, unknown> {
  return parse(recallOld("hermes-settings") ?? recallOld("hermes-studio-settings"));
}

function stored(): Preferences {
  const own = recall("preferences");
  const saved = own === null ? oldPreferences() : parse(own);
  const sound = Object.entries(DEFAULTS).filter(([name, value]) => typeof saved[name] === typeof value);
  return { ...DEFAULTS, ...Object.fromEntries(sound.map(([name]) => [name, saved[name]])) };
}

export const preferences = createStore(stored());
watchRemembered("preferences", () => preferences.set(stored()));

export function prefer(changes: Partial<Preferences>): void {
  preferences.set({ ...preferences.get(), ...changes });
  remember("preferences", JSON.stringify(preferences.get()));
}

export function usePreferences(): Preferences {
  return useStore(preferences);
}

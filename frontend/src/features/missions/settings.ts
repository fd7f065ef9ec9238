// The default settings for new missions, stored in this browser.

import { isRecord } from "~/lib/json";
import type { Mode } from "~/lib/modes";
import { loadLocal, loadUnprefixed, saveLocal } from "~/lib/storage";
import { createStore } from "~/lib/store";

const STORAGE_NAME = "conductor";
/** Settings that were saved without this version have `/tmp` as their folder only because it was the default. */
const VERSION = 2;
const DEFAULTS = {
  backendOverride: "",
  orchestratorModel: "",
  workerModel: "",
  /** Empty for the default workspace. */
  projectsDir: "",
  maxParallel: 3,
  /** Empty for the default. */
  mode: "" as Mode | "",
  supervised: false,
  reviewPlan: false,
  stepMinutes: "30",
  limitUsd: "",
  limitTokens: "",
};

export type MissionSettings = typeof DEFAULTS;

function stored(): MissionSettings {
  try {
    const saved: unknown = JSON.parse(
      loadLocal(STORAGE_NAME) ??
        loadUnprefixed("conductor-settings") ??
        loadUnprefixed("hermes-studio:conductor-settings") ??
        "{}",
    );
    const hasRightType = ([name, value]: [string, unknown]): boolean =>
      typeof value === typeof Reflect.get(DEFAULTS, name);
    if (!isRecord(saved)) return DEFAULTS;
    const settings = { ...DEFAULTS, ...Object.fromEntries(Object.entries(saved).filter(hasRightType)) };
    return saved.version !== VERSION && settings.projectsDir === "/tmp" ? { ...settings, projectsDir: "" } : settings;
  } catch {
    return DEFAULTS;
  }
}

export const missionSettings = createStore(stored());

export function changeSettings(change: Partial<MissionSettings>): void {
  missionSettings.set({ ...missionSettings.get(), ...change });
  saveLocal(STORAGE_NAME, JSON.stringify({ ...missionSettings.get(), version: VERSION }));
}

// What each new mission starts with. This browser remembers it.

import { isRecord } from "~/lib/json";
import { recall, recallOld, remember } from "~/lib/remembered";
import { createStore } from "~/lib/store";

const NAME = "conductor";
const DEFAULTS = {
  backendOverride: "",
  orchestratorModel: "",
  workerModel: "",
  projectsDir: "/tmp",
  maxParallel: 3,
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
      recall(NAME) ?? recallOld("conductor-settings") ?? recallOld("hermes-studio:conductor-settings") ?? "{}",
    );
    const isSound = ([name, value]: [string, unknown]): boolean => typeof value === typeof Reflect.get(DEFAULTS, name);
    return { ...DEFAULTS, ...Object.fromEntries(Object.entries(isRecord(saved) ? saved : {}).filter(isSound)) };
  } catch {
    return DEFAULTS;
  }
}

export const missionSettings = createStore(stored());

export function changeSettings(change: Partial<MissionSettings>): void {
  missionSettings.set({ ...missionSettings.get(), ...change });
  remember(NAME, JSON.stringify(missionSettings.get()));
}

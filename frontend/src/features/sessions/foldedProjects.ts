// The ids of the projects that are folded in the sidebar. They are kept across visits.

import { loadLocal, saveLocal } from "~/lib/storage";
import { createStore } from "~/lib/store";

const STORAGE_NAME = "folded-projects";

export const foldedProjects = createStore(loadLocal(STORAGE_NAME)?.split(" ") ?? []);

export function setProjectFolded(id: string, isFolded: boolean): void {
  const others = foldedProjects.get().filter((other) => other !== id);
  foldedProjects.set(isFolded ? [...others, id] : others);
  saveLocal(STORAGE_NAME, foldedProjects.get().join(" "));
}

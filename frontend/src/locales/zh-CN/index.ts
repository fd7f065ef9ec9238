import type { Translation } from "~/locales/en";
import { agents } from "./agents";
import { analytics } from "./analytics";
import { budgets } from "./budgets";
import { chat } from "./chat";
import { conductor } from "./conductor";
import { crews } from "./crews";
import { files } from "./files";
import { hermes } from "./hermes";
import { history } from "./history";
import { jobs } from "./jobs";
import { memory } from "./memory";
import { settings } from "./settings";
import { shell } from "./shell";
import { skills } from "./skills";
import { tasks } from "./tasks";
import { builtInSteps, builtInTemplates } from "./templates";

export const zhCN: Translation & { builtInTemplates: object; builtInRoles: object; builtInSteps: object } = {
  builtInTemplates,
  builtInSteps,
  ...agents,
  ...analytics,
  ...budgets,
  ...chat,
  ...conductor,
  ...crews,
  ...files,
  ...hermes,
  ...history,
  ...jobs,
  ...memory,
  ...settings,
  ...shell,
  ...skills,
  ...tasks,
};

import type { Translation } from "~/locales/en";
import { agents } from "./agents";
import { analytics } from "./analytics";
import { budgets } from "./budgets";
import { chat } from "./chat";
import { conductor } from "./conductor";
import { crews } from "./crews";
import { history } from "./history";
import { settings } from "./settings";
import { shell } from "./shell";
import { tasks } from "./tasks";
import { builtInTemplates } from "./templates";

export const zhCN: Translation & { builtInTemplates: object } = {
  builtInTemplates,
  ...agents,
  ...analytics,
  ...budgets,
  ...chat,
  ...conductor,
  ...crews,
  ...history,
  ...settings,
  ...shell,
  ...tasks,
};

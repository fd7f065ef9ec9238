import type { Translation } from "~/locales/en";
import { agents } from "./agents";
import { analytics } from "./analytics";
import { chat } from "./chat";
import { history } from "./history";
import { settings } from "./settings";
import { shell } from "./shell";
import { tasks } from "./tasks";

export const zhCN: Translation = { ...agents, ...analytics, ...chat, ...history, ...settings, ...shell, ...tasks };

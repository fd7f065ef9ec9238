// The screens that the sidebar and the palette lead to.

import { ApiIcon, Audit01Icon, BubbleChatIcon, KanbanIcon, Settings02Icon } from "@hugeicons/core-free-icons";

export const GROUPS = ["work", "system"] as const;

export const SCREENS = [
  { name: "chat", to: "/chat", icon: BubbleChatIcon, group: "work" },
  { name: "tasks", to: "/tasks", icon: KanbanIcon, group: "work" },
  { name: "audit", to: "/audit", icon: Audit01Icon, group: "system" },
  { name: "settings", to: "/settings", icon: Settings02Icon, group: "system" },
  { name: "reference", to: "/docs", icon: ApiIcon, group: "system" },
] as const;

// The screens that the sidebar and the palette lead to.

import {
  Analytics01Icon,
  ApiIcon,
  Audit01Icon,
  BubbleChatIcon,
  DashboardSquare01Icon,
  KanbanIcon,
  Settings02Icon,
  SqlIcon,
} from "@hugeicons/core-free-icons";

export const GROUPS = ["work", "insight", "system"] as const;

export const SCREENS = [
  { name: "dashboard", to: "/dashboard", icon: DashboardSquare01Icon, group: "work" },
  { name: "chat", to: "/chat", icon: BubbleChatIcon, group: "work" },
  { name: "tasks", to: "/tasks", icon: KanbanIcon, group: "work" },
  { name: "analytics", to: "/analytics", icon: Analytics01Icon, group: "insight" },
  { name: "sql", to: "/sql", icon: SqlIcon, group: "insight" },
  { name: "audit", to: "/audit", icon: Audit01Icon, group: "insight" },
  { name: "settings", to: "/settings", icon: Settings02Icon, group: "system" },
  { name: "reference", to: "/docs", icon: ApiIcon, group: "system" },
] as const;

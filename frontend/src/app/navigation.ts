// The screens that the sidebar and the palette lead to.

import {
  Analytics01Icon,
  Audit01Icon,
  BookOpen01Icon,
  BrainIcon,
  BubbleChatIcon,
  Calendar03Icon,
  Clock01Icon,
  Coins01Icon,
  ComputerTerminal01Icon,
  DashboardSquare01Icon,
  Folder01Icon,
  HelpCircleIcon,
  Idea01Icon,
  KanbanIcon,
  LeftToRightListBulletIcon,
  PuzzleIcon,
  Radar01Icon,
  Rocket01Icon,
  Settings02Icon,
  Shield01Icon,
  SqlIcon,
  UserGroupIcon,
  UserMultiple02Icon,
  UserSwitchIcon,
} from "@hugeicons/core-free-icons";

export const SCREEN_GROUPS = ["work", "agent", "insight"] as const;

export const SCREENS = [
  { name: "dashboard", to: "/dashboard", icon: DashboardSquare01Icon, group: "work", keys: "Ctrl+1" },
  { name: "chat", to: "/chat", icon: BubbleChatIcon, group: "work", keys: "Ctrl+2" },
  { name: "approvals", to: "/approvals", icon: Shield01Icon, group: "work" },
  { name: "crews", to: "/crews", icon: UserGroupIcon, group: "work", keys: "Ctrl+3", needs: "backend" },
  { name: "conductor", to: "/conductor", icon: Rocket01Icon, group: "work", keys: "Ctrl+4", needs: "backend" },
  { name: "tasks", to: "/tasks", icon: KanbanIcon, group: "work", keys: "Ctrl+5" },
  { name: "jobs", to: "/jobs", icon: Calendar03Icon, group: "work", keys: "Ctrl+6", needs: "backend" },
  { name: "files", to: "/files", icon: Folder01Icon, group: "work", needs: "home" },
  { name: "terminal", to: "/terminal", icon: ComputerTerminal01Icon, group: "work" },
  { name: "memory", to: "/memory", icon: BrainIcon, group: "agent", keys: "Ctrl+7", needs: "home" },
  { name: "patterns", to: "/patterns", icon: Idea01Icon, group: "agent", needs: "home" },
  { name: "skills", to: "/skills", icon: PuzzleIcon, group: "agent", keys: "Ctrl+8", needs: "home" },
  { name: "agents", to: "/agents", icon: UserMultiple02Icon, group: "agent", keys: "Ctrl+9" },
  { name: "profiles", to: "/profiles", icon: UserSwitchIcon, group: "agent", needs: "home" },
  { name: "operations", to: "/operations", icon: Radar01Icon, group: "insight" },
  { name: "history", to: "/session-history", icon: Clock01Icon, group: "insight" },
  { name: "analytics", to: "/analytics", icon: Analytics01Icon, group: "insight" },
  { name: "budgets", to: "/budgets", icon: Coins01Icon, group: "insight" },
  { name: "sql", to: "/sql", icon: SqlIcon, group: "insight" },
  { name: "audit", to: "/audit", icon: Audit01Icon, group: "insight" },
  { name: "logs", to: "/logs", icon: LeftToRightListBulletIcon, group: "insight", needs: "home" },
  { name: "settings", to: "/settings", icon: Settings02Icon, group: "system" },
  { name: "help", to: "/help", icon: HelpCircleIcon, group: "system" },
  { name: "docs", to: "/docs", icon: BookOpen01Icon, group: "system" },
] as const;

/** The parts of Settings that have an address of their own. */
export const SETTINGS_SECTIONS = ["gateway", "sandbox", "providers", "hermes", "mcp", "agents"] as const;

/** The page of Docs that shows the OpenAPI document. */
export const API_REFERENCE_PAGE = "routes";

export const SCREENS_WITH_SHORTCUT = SCREENS.filter((screen) => "keys" in screen);

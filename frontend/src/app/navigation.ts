// The eight places and their parts. The sidebar, the tabs, the dock and the palette are all built from this.

import {
  Analytics01Icon,
  BubbleChatIcon,
  Calendar03Icon,
  Folder01Icon,
  InboxIcon,
  KanbanIcon,
  Settings02Icon,
  UserMultiple02Icon,
} from "@hugeicons/core-free-icons";
import type { IconShape } from "~/components/ui/Icon";
import type { en } from "~/locales/en";

export interface Part {
  name: keyof typeof en.screens;
  /** Every address beneath it belongs to the part too, unless another part is more exact. */
  path: string;
  /** Other addresses that belong to it. */
  also?: string[];
  needs?: "backend" | "home";
  /** The least role that can open it. */
  role?: "member" | "admin";
  /** Someone who is alone does not have it. */
  needsPeople?: boolean;
  /** It shows one Hermes profile, and keeps the choice from another part that does. */
  hasProfile?: boolean;
  /** Its heading in the list of Settings. */
  group?: keyof typeof en.settingsGroups;
}

export interface Place {
  name: keyof typeof en.places;
  icon: IconShape;
  /** The place opens on the first. */
  parts: [Part, ...Part[]];
}

export const PLACES: Place[] = [
  {
    name: "inbox",
    icon: InboxIcon,
    parts: [
      { name: "inbox", path: "/inbox", also: ["/"] },
      { name: "approvals", path: "/approvals" },
    ],
  },
  {
    name: "chats",
    icon: BubbleChatIcon,
    parts: [
      { name: "chat", path: "/chat", also: ["/compare", "/replays"] },
      { name: "history", path: "/session-history" },
      { name: "deleted", path: "/session-history/deleted", role: "member" },
    ],
  },
  {
    name: "work",
    icon: KanbanIcon,
    parts: [
      { name: "tasks", path: "/tasks" },
      { name: "hermesBoards", path: "/hermes-boards", role: "admin", needs: "home" },
      { name: "conductor", path: "/conductor", also: ["/dispatches"], needs: "backend" },
      { name: "operations", path: "/operations" },
    ],
  },
  {
    name: "schedules",
    icon: Calendar03Icon,
    parts: [
      { name: "jobs", path: "/jobs", needs: "backend" },
      { name: "triggers", path: "/triggers" },
      { name: "webhooks", path: "/webhooks", role: "member" },
    ],
  },
  {
    name: "workspace",
    icon: Folder01Icon,
    parts: [
      { name: "projects", path: "/projects" },
      { name: "files", path: "/files", needs: "home" },
      { name: "terminal", path: "/terminal", role: "admin" },
      { name: "knowledge", path: "/knowledge", role: "admin" },
    ],
  },
  {
    name: "agents",
    icon: UserMultiple02Icon,
    parts: [
      { name: "agents", path: "/agents" },
      { name: "crews", path: "/crews", needs: "backend" },
      { name: "skills", path: "/skills", needs: "home", hasProfile: true },
      { name: "memory", path: "/memory", role: "member", needs: "home", hasProfile: true },
      { name: "patterns", path: "/patterns", role: "admin", needs: "home", hasProfile: true },
      { name: "learning", path: "/learning", role: "admin", needs: "home", hasProfile: true },
      { name: "suites", path: "/suites", also: ["/suite-runs"] },
    ],
  },
  {
    name: "insights",
    icon: Analytics01Icon,
    parts: [
      { name: "analytics", path: "/analytics", also: ["/dashboard"] },

      { name: "budgets", path: "/budgets" },
      { name: "audit", path: "/audit" },
      { name: "privateChats", path: "/private-chats", role: "admin", needsPeople: true },
      { name: "sql", path: "/sql" },
      { name: "logs", path: "/logs", role: "admin", needs: "home" },
    ],
  },
  {
    name: "settings",
    icon: Settings02Icon,
    parts: [
      { name: "connections", path: "/settings", role: "admin", group: "studio" },
      { name: "preferences", path: "/settings/preferences", group: "studio" },
      { name: "account", path: "/settings/account", group: "studio" },
      { name: "phone", path: "/settings/phone", group: "studio" },
      { name: "people", path: "/settings/people", role: "admin", group: "studio" },
      { name: "snippets", path: "/settings/chats", role: "member", group: "studio" },
      { name: "voice", path: "/settings/voice", role: "admin", group: "studio" },
      { name: "channels", path: "/settings/channels", role: "admin", group: "studio" },
      { name: "prices", path: "/settings/prices", role: "admin", group: "studio" },
      { name: "bots", path: "/settings/agents", role: "admin", group: "studio" },
      { name: "rules", path: "/settings/rules", group: "safety" },
      { name: "sandbox", path: "/settings/sandbox", role: "admin", group: "safety" },
      { name: "checkpoints", path: "/settings/checkpoints", role: "admin", group: "safety" },
      { name: "storage", path: "/settings/storage", role: "admin", group: "safety" },
      { name: "gateway", path: "/settings/gateway", role: "admin", group: "hermes" },
      {
        name: "providers",
        path: "/settings/providers",
        role: "admin",
        group: "hermes",
        needs: "home",
        hasProfile: true,
      },
      { name: "hermes", path: "/settings/hermes", role: "admin", group: "hermes", needs: "home", hasProfile: true },
      { name: "mcp", path: "/settings/mcp", role: "admin", group: "hermes", needs: "home", hasProfile: true },
      { name: "profiles", path: "/profiles", role: "admin", group: "hermes", needs: "home" },
      { name: "help", path: "/help", group: "help" },
      { name: "docs", path: "/docs", group: "help" },
    ],
  },
];

/** The page of Docs that shows the OpenAPI document. */
export const API_REFERENCE_PAGE = "routes";

export function shortcutOf(place: Place): string {
  return `Ctrl+${PLACES.findIndex(({ name }) => name === place.name) + 1}`;
}

export interface Whereabouts {
  place: Place;
  part: Part;
}

const LONGEST_PATH_FIRST = PLACES.flatMap((place) =>
  place.parts.flatMap((part) => [part.path, ...(part.also ?? [])].map((path) => ({ path, place, part }))),
).sort((a, b) => b.path.length - a.path.length);

/** The place and the part that an address belongs to. */
export function locate(pathname: string): Whereabouts | undefined {
  return LONGEST_PATH_FIRST.find(({ path }) => pathname === path || pathname.startsWith(`${path}/`));
}

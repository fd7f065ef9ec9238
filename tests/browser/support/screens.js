// The URL of every screen, by the name of its screenshot.

const plain = [
  ...["dashboard", "chat/new", "approvals", "crews", "conductor", "tasks", "jobs", "files", "terminal", "memory"],
  ...["patterns", "skills", "agents", "profiles", "operations", "session-history", "analytics", "budgets", "sql"],
  ...["audit", "logs", "settings", "settings/gateway", "settings/providers", "settings/hermes", "settings/mcp"],
  ...["inbox", "knowledge", "settings/preferences", "settings/rules", "settings/channels", "settings/prices"],
  ...[
    "settings/account",
    "settings/phone",
    "settings/people",
    "settings/chats",
    "settings/voice",
    "settings/sandbox",
    "settings/checkpoints",
    "settings/storage",
    "projects",
    "suites",
    "learning",
    "triggers",
    "webhooks",
    "hermes-boards",
    "settings/agents",
    "help",
    "docs",
    "docs/routes",
    "nowhere",
  ],
];

export const SCREENS = {
  ...Object.fromEntries(plain.map((path) => [path.replace("/", "-"), `/${path}`])),
  "deleted-sessions": "/session-history/deleted",
  graph: "/knowledge?tab=graph",
  "card-list": "/tasks?view=list",
  "start-work": "/conductor?mission=new",
};

/** `SCREENS`, plus the screens that show what the demo has created. */
export async function demoScreens(url) {
  const headers = { authorization: `Bearer ${process.env.STUDIO_TOKEN}` };
  const get = async (path) => (await fetch(`${url}/api/${path}`, { headers })).json();
  const [{ sessions }, { crews }, { jobs }, { dispatches }, { tasks }, { suites }] = await Promise.all(
    ["sessions", "crews", "hermes-jobs", "dispatches", "tasks", "suites"].map(get),
  );
  const titled = (title) => sessions.find((session) => session.title === title).key;
  const chat = titled("Fix the midnight bug");
  const fork = sessions.find((session) => session.fork);
  const crew = crews[0].id;
  const dispatch = (goal) => dispatches.find((one) => one.goal.startsWith(goal)).id;
  return {
    ...SCREENS,
    chat: `/chat/${chat}`,
    "chat-denied": `/chat/${titled("Missing readings")}`,
    "chat-research": `/chat/${titled("Background for the help page")}`,
    debugger: `/chat/${chat}/debug`,
    compare: `/compare/${fork.fork.parent}/${fork.key}`,
    crew: `/crews/${crew}`,
    "crew-workflow": `/crews/${crew}?tab=workflow`,
    "crew-usage": `/crews/${crew}?tab=usage`,
    "crew-run": `/dispatches/${dispatch("Release")}`,
    mission: `/conductor?mission=${dispatch("Plan")}`,
    card: `/tasks/${tasks[0].id}`,
    job: `/jobs?open=${jobs[0].id}`,
    suite: `/suites/${suites[0].id}`,
    "suite-run": `/suite-runs/${suites[0].lastRun.id}`,
    file: "/files?path=tides.py",
    trash: "/files?trash=true",
    "memory-file": "/memory?path=memories/MEMORY.md",
    note: "/knowledge?path=tides-service.md",
    "past-board": "/tasks?at=300",
  };
}

/** Waits until nothing is loading and the page has stopped changing. */
export async function settle(page) {
  // An open dialog hides the page from roles.
  await page.locator("header h1").waitFor();
  await page.waitForFunction(
    () => {
      const before = globalThis.lastSeen;
      const now = document.querySelectorAll("*").length;
      globalThis.lastSeen = now;
      return (
        before === now &&
        !document.querySelector("[role=status] .motion-safe\\:animate-pulse, canvas[role=img]:not([data-drawn])")
      );
    },
    undefined,
    { polling: 300 },
  );
}

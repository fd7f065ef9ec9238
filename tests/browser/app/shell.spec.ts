import type { Page } from "@playwright/test";
import {
  card,
  composer,
  expect,
  expectAccessible,
  folderToRemove,
  goTo,
  replies,
  rig,
  say,
  sessions,
  test,
} from "../support/studio";

async function command(page: Page, search: string) {
  await page.keyboard.press("Control+k");
  await page.getByRole("dialog").getByRole("combobox").fill(search);
  await expect(page.getByRole("dialog").getByRole("option").first()).toContainText(search);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

test("an open instance says so, takes a password, and asks for it after signing out", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/chat`);
  await expect(page.getByText("the agent included, can use Studio")).toBeVisible();
  await page.getByRole("button", { name: "Set a password" }).click();
  await page.getByLabel("New password", { exact: true }).fill("correct horse");
  await page.getByLabel("Repeat the new password").fill("correct horse");
  await page.keyboard.press("Enter");
  await expect(page.getByText("No password")).toHaveCount(0);
  await say(page, "still in");
  await expect(replies(page)).toHaveText(["echo: still in"]);

  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByPlaceholder("Password").fill("wrong");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toHaveText("That is not the password.");
  await expectAccessible(page);
  await page.getByPlaceholder("Password").fill("correct horse");
  await page.keyboard.press("Enter");
  await goTo(page, "Chats");
  await say(page, "back");
  await expect(replies(page)).toHaveText(["echo: still in", "echo: back"]);
});

test("a refused key is shown, keeps the message, and is put right in Settings", async ({ page, studio }) => {
  await page.goto(`${await studio.start({ HERMES_HOME: studio.folder, HERMES_API_URL: rig("HERMES_API_URL") })}/chat`);
  await expect(page.getByRole("alert")).toContainText("needs a key");
  await page.getByRole("button", { name: "Reconnect" }).click();
  await say(page, "hello");
  await expect(page.getByRole("article")).toContainText(/hello.*The gateway refused the key/);

  await page.getByRole("button", { name: "Settings" }).click();
  await page.getByLabel("Token").fill(rig("HERMES_API_TOKEN"));
  await page.keyboard.press("Enter");
  await expect(page.getByText("Chat, tools and approvals are ready.")).toBeVisible();
  await page.goBack();
  await page.getByRole("button", { name: "Send again" }).click();
  await expect(replies(page)).toHaveText(["echo: hello"]);
});

test("under a base path, the palette reaches every screen, and each survives a reload", async ({ page, studio }) => {
  test.slow();
  await page.goto(`${await studio.start({ STUDIO_BASE_PATH: "/tools/studio" })}/chat`);
  await say(page, "Find me");
  await expect(replies(page)).toHaveText(["echo: Find me"]);
  for (const [screen, address, heading = screen] of [
    ["Inbox", "/inbox"],
    ["Approvals", "/approvals", "Inbox"],
    ["All chats", "/session-history", "Chats"],
    ["Work", "/tasks"],
    ["Missions and crew runs", "/conductor", "Work"],
    ["Hermes's boards", "/hermes-boards", "Work"],
    ["Live", "/operations", "Work"],
    ["Schedules", "/jobs"],
    ["Workspace", "/projects"],
    ["Files", "/files", "Workspace"],
    ["Terminal", "/terminal", "Workspace"],
    ["Knowledge", "/knowledge", "Workspace"],
    ["Agents", "/agents"],
    ["Crews", "/crews", "Agents"],
    ["Skills", "/skills", "Agents"],
    ["Memory", "/memory", "Agents"],
    ["Patterns", "/patterns", "Agents"],
    ["Insights", "/analytics"],

    ["Budgets", "/budgets", "Insights"],
    ["Audit trail", "/audit", "Insights"],
    ["SQL console", "/sql", "Insights"],
    ["Logs", "/logs", "Insights"],
    ["Settings", "/settings", "Connections"],
    ["Rules and permissions", "/settings/rules"],
    ["Profiles", "/profiles"],
    ["Help", "/help"],
    ["Docs", "/docs"],
    ["API reference", "/docs/routes"],
    ["New chat", "/chat/new"],
    ["Find me", "/chat/"],
  ]) {
    await command(page, screen);
    await expect(page).toHaveURL(new RegExp(`^${studio.url}${address}`));
    await page.reload();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(heading);
    await expectAccessible(page);
  }
  await page.goto(`${studio.url}/help`);
  await page.getByRole("link", { name: "Forks and the debugger" }).click();
  await expect(page.getByRole("heading", { name: "The past" })).toBeInViewport();
  await page.getByRole("searchbox", { name: "Search the docs" }).fill("argon2");
  await expect(page.getByRole("navigation", { name: "Docs" }).getByRole("link")).toHaveText([
    /^Security/,
    "API reference",
  ]);
  await page.getByRole("link", { name: "API reference" }).click();
  await page.getByText("/api/runs/{id}", { exact: true }).click();
  await expect(page.getByText("cacheReadTokens")).toBeVisible();
  await expectAccessible(page);
  await page.goto(`${studio.url}/nowhere`);
  await expect(page.getByText("There is no screen at this address.")).toBeVisible();
});

test("every theme is readable, and the theme, accent and language are remembered", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/chat`);
  await say(page, `[[say Removing **it**.]]${folderToRemove().remove}`);
  await expect(card(page).getByRole("button", { name: "Deny" })).toBeEnabled();
  for (const theme of ["Hermes Official", "Hermes Classic", "Slate", "Mono", "Light", "Hermes OS"]) {
    await command(page, theme);
    await expectAccessible(page);
    const colours = await page.evaluate(() =>
      ["attention", "accent", "warning", "danger"].map((name) =>
        getComputedStyle(document.documentElement).getPropertyValue(`--theme-${name}`),
      ),
    );
    expect(colours.lastIndexOf(colours[0])).toBe(0);
  }
  await page.getByRole("button", { name: "Stop" }).click();

  await goTo(page, "Settings", "Preferences");
  for (const choice of ["Light", "Purple", "简体中文"]) await page.getByRole("radio", { name: choice }).check();
  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("偏好");
  await expect(page.locator("html")).toHaveAttribute("data-theme", "hermes-light");
  await expect(page.locator("html")).toHaveCSS("--theme-accent", "#6d33c9");
  await expectAccessible(page);
});

test("at phone width an approval is in reach, and nothing overflows", async ({ page, studio }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await studio.start();
  await studio.api("sessions", { label: "很长的标题".repeat(40) });
  await page.goto(`${studio.url}/inbox`);
  const dock = page.getByRole("navigation", { name: "Main places" });
  await expect(dock.getByRole("link")).toHaveText(["Inbox", "Chats", "Work", "Schedules", "Agents"]);
  await page.getByRole("button", { name: "Navigation" }).click();
  await expect(page.getByRole("dialog")).toContainText("Hermes gateway");
  await sessions(page).getByRole("link").click();
  await expect(composer(page)).toBeVisible();
  await expect(dock.or(page.getByRole("contentinfo"))).toHaveCount(0);
  expect((await page.getByRole("heading", { level: 1 }).boundingBox()).width).toBeGreaterThan(250);
  await say(page, `[[stream 400 0]]${folderToRemove().remove}[[then]][[say Left alone.]]`);

  const deny = card(page).getByRole("button", { name: "Deny" });
  await expect(deny).toBeInViewport({ ratio: 1 });
  await expect(composer(page)).toBeInViewport({ ratio: 1 });
  const transcript = page.getByRole("region", { name: "Transcript" });
  for (const box of [page.locator("html"), transcript]) {
    expect(await box.evaluate((element) => element.scrollWidth)).toBeLessThanOrEqual(390);
  }
  await transcript.hover();
  await page.mouse.wheel(0, -5000);
  await page.getByRole("button", { name: "Needs your approval" }).click();
  await expect(deny).toBeInViewport();
  await deny.click();
  await expect(replies(page).last()).toHaveText("Left alone.");
});

test("a long list of sessions loads as it is scrolled, and renders only what is in view", async ({ page, studio }) => {
  await studio.start({ HERMES_API_URL: rig("MODEL_URL") });
  await studio.api("sessions", { label: "The oldest" });
  await Promise.all(Array.from({ length: 450 }, (_, number) => studio.api("sessions", { label: `Number ${number}` })));
  await page.goto(`${studio.url}/chat`);
  await sessions(page).getByRole("link").first().hover();
  await expect(async () => {
    await page.mouse.wheel(0, 20_000);
    await expect(sessions(page).getByRole("link").last()).toContainText("The oldest", { timeout: 500 });
  }).toPass();
  expect(await sessions(page).getByRole("link").count()).toBeLessThan(40);

  // The palette reaches past its first page of a thousand.
  await Promise.all(Array.from({ length: 560 }, (_, number) => studio.api("sessions", { label: `More ${number}` })));
  await page.keyboard.press("Control+k");
  await page.getByRole("dialog").getByRole("combobox").fill("The oldest");
  await expect(page.getByRole("option", { name: "The oldest" })).toBeVisible();
});

test("the palette finds the user's things, single settings and actions", async ({ page, studio }) => {
  await studio.startAtHome({ "workspace/almanac.txt": "Spring tides" });
  const { task } = await studio.api("tasks", { title: "Paint the buoy" });
  const { job } = await studio.api("hermes-jobs", { name: "Nightly soundings", prompt: "Go", schedule: "every 30d" });
  const { crew } = await studio.api("crews", { name: "Pilots", members: [{}] });
  const { sessionKey } = await studio.api("sessions", { label: "Harbour dues" });
  await studio.api("sessions/send", { sessionKey, message: "[[say Ten guineas.]]", wait: true });
  await page.goto(`${studio.url}/`);
  await expect(page.getByRole("main").getByText("Nothing needs you")).toBeVisible();
  for (const [name, address] of [
    ["Nightly soundings", `/jobs?open=${job.id}`],
    ["Pilots", `/crews/${crew.id}`],
    ["Luna", "/agents?find=Luna"],
    ["almanac.txt", "/files?path=almanac.txt"],
    ["Your name", "/settings/preferences"],
  ]) {
    await command(page, name);
    await expect(page).toHaveURL(studio.url + address);
  }
  await expect(page.getByLabel("Your name")).toBeFocused();

  const choose = async (search: string, option: string | RegExp) => {
    await page.keyboard.press("Control+k");
    await page.getByRole("dialog").getByRole("combobox").fill(search);
    await page.getByRole("option", { name: option }).first().click();
  };
  await choose("guineas", /Ten guineas.*Harbour dues · \d/);
  await expect(replies(page)).toHaveText(["Ten guineas."]);
  for (const [name, field] of [
    ["Rename", "Name"],
    ["New job", "Prompt"],
    ["Paint the buoy", "Title"],
  ]) {
    await choose(name, name);
    await expect(page.getByRole("dialog").getByLabel(field, { exact: true })).toBeVisible();
    if (name === "Paint the buoy") await expect(page).toHaveURL(`${studio.url}/tasks/${task.id}`);
    await page
      .getByRole("dialog")
      .getByRole("button", { name: /^(Cancel|Close)$/ })
      .click();
  }
  await expect(page).toHaveURL(`${studio.url}/tasks`);
  await page.goto(`${studio.url}/tasks/nothing`);
  await expect(page.getByText("This card was not found")).toBeVisible();
});

import type { Page } from "@playwright/test";
import { card as approval, button, expect, expectAccessible, folderToRemove, goTo, test } from "../support/studio";

const lane = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const titles = (page: Page, name: string) => lane(page, name).locator("[data-task] > :first-child");
const task = (page: Page, title: string) => page.locator("[data-task]", { hasText: title });

test("a card is written, moved by mouse, keys and menu, and seen in another window", async ({
  page,
  context,
  studio,
}) => {
  await page.goto(`${await studio.start()}/tasks`);
  const other = await context.newPage();
  await other.goto(page.url());
  // Chromium draws a covered window only once a second.
  await page.bringToFront();
  await expect(page.getByText("No cards")).toBeVisible();
  await page.keyboard.press("Control+Shift+N");
  await page.getByLabel("Title").fill("Alpha");
  await page.getByLabel("Tags, separated").fill("web, v2");
  await page.getByLabel("Description").fill("**Soon**");
  await page.keyboard.press("Control+Enter");
  await expect(titles(other, "Backlog")).toHaveText(["Alpha"]);
  for (const title of ["Beta", "Gamma"]) await studio.api("tasks", { title, column: "todo" });

  await task(page, "Alpha").dragTo(task(page, "Beta"), { targetPosition: { x: 20, y: 90 } });
  await expect(titles(other, "To Do")).toHaveText(["Beta", "Alpha", "Gamma"]);
  await task(page, "Gamma").press("Shift+ArrowUp");
  await expect(titles(other, "To Do")).toHaveText(["Beta", "Gamma", "Alpha"]);
  await page.keyboard.press("Shift+ArrowRight");
  await expect(lane(page, "In Progress").locator("[data-task]")).toBeFocused();
  await page.getByRole("button", { name: "Move Beta" }).click();
  await page.getByRole("menuitem", { name: "To Done" }).click();
  await expect(titles(other, "Done")).toHaveText(["Beta"]);
  await expectAccessible(page);

  await page.getByRole("combobox", { name: "Tag" }).selectOption("web");
  await expect(page.locator("[data-task]")).toHaveCount(1);
  await task(page, "Alpha").click();
  await expect(page.getByRole("dialog").locator("strong")).toHaveText("Soon");
  await page.getByRole("radio", { name: "Everything" }).check();
  await expect(page.getByText("You moved “Alpha” from Backlog to To Do")).toBeVisible();
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("button", { name: "Yes, delete it" }).click();
  await expect(task(other, "Alpha")).toHaveCount(0);
});

test("a move that fails is shown at once and then undone", async ({ page, studio }) => {
  await studio.start();
  await studio.api("tasks", { title: "Alpha" });
  await page.goto(`${studio.url}/tasks`);
  const held = new Promise<() => Promise<void>>((resolve) => {
    void page.route("**/move", (route) => resolve(() => route.abort()));
  });
  await task(page, "Alpha").press("Shift+ArrowRight");
  await expect(titles(page, "To Do")).toHaveText(["Alpha"]);
  await (await held)();
  await expect(titles(page, "Backlog")).toHaveText(["Alpha"]);
  await expect(page.getByText("The card was not moved").first()).toBeVisible();
});

test("one control puts the board and the chats in the past, read-only, at an address", async ({ page, studio }) => {
  await studio.start();
  await studio.api("sessions", { label: "Then" });
  const { task: card } = await studio.api("tasks", { title: "Alpha" });
  await studio.api(`tasks/${card.id}/move`, { column: "done" });
  await studio.api("sessions", { label: "Later" });
  await page.goto(`${studio.url}/tasks`);
  await page.getByRole("button", { name: "Time travel" }).click();
  await expect(page).toHaveURL(/at=4/);
  await page.getByRole("slider").press("ArrowLeft");
  await expect(page).toHaveURL(/at=3/);
  await page.getByRole("button", { name: "Previous event" }).click();
  await page.reload();
  await expect(titles(page, "Backlog")).toHaveText(["Alpha"]);
  await expect(page.getByRole("button", { name: /New card|Start work|Move Alpha/ })).toHaveCount(0);

  await goTo(page, "Chats");
  const listed = page.getByRole("navigation", { name: "Recent chats" }).getByRole("link");
  await expect(listed).toHaveText([/Then/]);
  await expect(page.getByRole("textbox", { name: "Message" })).toBeHidden();
  await page.getByRole("button", { name: "Back to now" }).click();
  await expect(listed).toHaveText([/Later/, /Then/]);
});

test("a card's assignee is offered from the agent library", async ({ page, studio }) => {
  const url = await studio.start();
  await studio.api("agents", { name: "Quill" });
  await page.goto(`${url}/tasks`);
  await page.getByRole("button", { name: "New card" }).click();
  const assignee = page.getByRole("combobox", { name: "Assignee" });
  const offered = () => assignee.evaluate((field) => [...field.list.options].map(({ value }) => value));
  await expect.poll(offered).toEqual(expect.arrayContaining(["Ada", "Quill"]));
  await assignee.fill("Quill");
  await page.getByLabel("Title").fill("Proofread");
  await page.keyboard.press("Control+Enter");
  await expect(task(page, "Proofread")).toContainText("Quill");
});

test("work for an agent makes one card and runs it once, though replies are lost", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/inbox`);
  const dialog = page.getByRole("dialog");
  const start = dialog.getByRole("button", { name: "Start", exact: true });
  await page.getByRole("button", { name: "Start work" }).click();
  await dialog.getByLabel("Task").fill("Sound the channel\n[[say Four fathoms.]]");
  await dialog.getByRole("combobox", { name: "Agent" }).selectOption("builtin-ada");
  await expectAccessible(page);
  for (const address of ["**/api/tasks", "**/api/tasks/*/run"]) {
    const lost = page.waitForEvent("requestfailed", (request) => request.url().includes("/api/tasks"));
    await page.route(address, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await start.click();
    await lost;
    await expect(dialog.getByRole("alert")).toContainText("cannot be reached");
  }
  await page.reload();
  await page.getByRole("button", { name: "Start work" }).click();
  await start.click();
  await expect(dialog.getByRole("region", { name: "Result" })).toContainText("Four fathoms.");
  const { tasks } = await studio.api("tasks");
  expect(tasks).toMatchObject([{ title: "Sound the channel", assignee: "Ada" }]);
  expect((await studio.api("dispatches")).dispatches).toHaveLength(1);
  await expect(page).toHaveURL(`${studio.url}/tasks/${tasks[0].id}`);
});

test("several cards are run, each shows its state, and a result is sent back and accepted", async ({
  page,
  studio,
}) => {
  await studio.start();
  await studio.api("prices", { model: "scripted", input: 1000, output: 5000 });
  const cards = {
    Dredge: `${folderToRemove().remove}[[then]][[say Dredged.]]`,
    Sound: '[[tool terminal {"command": "sleep 25"}]]',
    Chart: "[[fail 401]]",
  };
  for (const [title, description] of Object.entries(cards))
    await studio.api("tasks", { title, description, assignee: "Ada" });
  await studio.api("tasks", { title: "Nobody's" });
  await page.goto(`${studio.url}/tasks`);
  await task(page, "Dredge").press("x");
  await task(page, "Nobody's").click({ modifiers: ["Shift"] });
  await expect(page.getByText("4 cards selected")).toBeVisible();
  await page.keyboard.press("Shift+R");
  await expect(page.getByRole("alert")).toContainText(/3 of 4 started.*Nobody's.*agent/);
  await expect(task(page, "Sound")).toContainText(/Working.*Command · sleep 25/);
  await expect(task(page, "Dredge")).toContainText(/Needs you.*\$0.20.*Needs approval/);
  await expect(task(page, "Chart")).toContainText("Failed");
  await expectAccessible(page);

  const dialog = page.getByRole("dialog");
  await task(page, "Sound").click();
  await button(dialog, "Stop").click();
  await expect(dialog).toContainText("Stopped");
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto(`${studio.url}/tasks`);
  await expect(page.getByRole("list", { name: "Cards" }).getByRole("listitem")).toContainText([
    "Needs you2",
    /Failed|Needs you/,
    /Failed|Needs you/,
    "To Do",
  ]);
  await expectAccessible(page);
  await task(page, "Chart").click();
  await expect(dialog.getByRole("link", { name: "Check Models and keys" })).toBeVisible();
  await button(dialog, "Close").click();

  await task(page, "Dredge").click();
  await button(approval(page), "Approve once").click();
  await expect(dialog.getByRole("region", { name: "Result" })).toContainText("Dredged.");
  await button(dialog, "Request changes").click();
  await dialog.getByLabel("What should be changed?").fill("[[say Dredged deeper.]]");
  await page.reload();
  await button(dialog, "Send back").click();
  await expect(dialog.getByRole("region", { name: "Result" })).toContainText("Dredged deeper.");
  await expectAccessible(page);
  await button(dialog, "Accept").click();
  await expect(dialog.getByLabel("Column")).toHaveValue("done");
});

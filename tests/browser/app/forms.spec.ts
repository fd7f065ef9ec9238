// No work is lost: to another window, to a lost reply, to a stray key or to an outage.

import type { Page } from "@playwright/test";
import { append, button, expect, expectAccessible, goTo, replies, say, test } from "../support/studio";

const dialog = (page: Page) => page.getByRole("dialog").first();
const field = (page: Page, label: string) => dialog(page).getByLabel(label).first();
const task = (page: Page, title: string) => page.locator("[data-task]", { hasText: title });

/** The next command at this address reaches the server, and its answer does not come back. */
function loseReply(page: Page, address: string) {
  let isLost = false;
  return page.route(address, async (route) => {
    if (isLost || route.request().method() === "GET") return route.fallback();
    isLost = true;
    await route.fetch();
    await route.abort();
  });
}

test("a card in two windows merges different fields, and asks about the same one", async ({
  page,
  context,
  studio,
}) => {
  await studio.start();
  const { task: card } = await studio.api("tasks", { title: "Alpha" });
  const other = await context.newPage();
  for (const window of [other, page]) {
    await window.goto(`${studio.url}/tasks`);
    await task(window, "Alpha").click();
  }
  await field(other, "Tags, separated").fill("web");
  await page.bringToFront();
  await field(page, "Description").fill("Notes");
  await field(page, "Title").fill("Mine");
  await field(other, "Title").fill("Theirs");
  await field(other, "Title").press("Enter");

  await expect(dialog(page).getByRole("alert")).toContainText(/changed elsewhere.*Title.*Theirs/);
  await expect(field(page, "Tags, separated")).toHaveValue("web");
  await expectAccessible(page);
  await page.reload();
  await expect(field(page, "Title")).toHaveValue("Mine");
  await button(page, "Keep mine").click();
  await field(page, "Priority").selectOption("high");
  await field(page, "Assignee").fill("Ada");
  await page.keyboard.press("Escape");
  await expect(task(page, "Mine")).toContainText(/Ada.*High.*web/);
  expect((await studio.api(`tasks/${card.id}`)).task.description).toBe("Notes");
});

test("a job whose change this window has not heard of is not overwritten", async ({ page, studio }) => {
  await studio.start();
  const { job } = await studio.api("hermes-jobs", { name: "Tides", prompt: "Old", schedule: "0 9 1 1 *" });
  await page.goto(`${studio.url}/jobs?open=${job.id}`);
  await button(page, "Change the job").click();
  await field(page, "Prompt").fill("Mine");
  const overtake = async (route) => {
    await studio.api(`hermes-jobs/${job.id}`, { prompt: "Theirs", name: "Renamed" }, "PATCH");
    await route.continue();
  };
  await page.route(`**/hermes-jobs/${job.id}`, overtake, { times: 1 });
  await button(page, "Save").click();
  await expect(dialog(page).getByRole("alert")).toContainText(/Prompt.*Theirs/);
  await expect(field(page, "Prompt")).toHaveValue("Mine");
  await button(page, "Take theirs").click();
  await field(page, "Schedule").fill("0 8 1 1 *");
  await button(page, "Save").click();
  await expect(dialog(page)).toBeHidden();
  const now = (await studio.api(`hermes-jobs/${job.id}`)).job;
  expect(now).toMatchObject({ name: "Renamed", prompt: "Theirs", schedule_display: "0 8 1 1 *" });
});

test("what is deleted elsewhere while it is edited can be saved as new", async ({ page, studio }) => {
  await studio.start();
  const { job } = await studio.api("hermes-jobs", { prompt: "Old", schedule: "0 9 1 1 *" });
  const { budget } = await studio.api("budgets", { scope: "global", period: "day", limitUsd: 1 });
  const { task: card } = await studio.api("tasks", { title: "Alpha" });
  const { crew } = await studio.api("crews", { name: "Pair", members: [{ persona: "ada" }] });
  const editCrew = async () => {
    await button(page, "Crew actions").click();
    await page.getByRole("menuitem", { name: "Edit crew" }).click();
  };
  for (const [screen, open, label, list, id, kept] of [
    [`jobs?open=${job.id}`, () => button(page, "Change the job").click(), "Prompt", "hermes-jobs", job.id, "prompt"],
    ["budgets", () => button(page, "Change the budget").click(), "Limit in dollars", "budgets", budget.id, "limitUsd"],
    ["tasks", () => task(page, "Alpha").click(), "Title", "tasks", card.id, "title"],
    [`crews/${crew.id}`, editCrew, "Name", "crews", crew.id, "name"],
  ]) {
    await page.goto(`${studio.url}/${screen}`);
    await open();
    await field(page, label).fill("42");
    await studio.api(`${list}/${id}`, undefined, "DELETE");
    await expect(dialog(page).getByRole("alert")).toContainText("deleted elsewhere");
    await page.keyboard.press("Escape");
    await button(page, "Keep editing").click();
    await button(page, "Save as new").click();
    await expect(dialog(page)).toBeHidden();
    const made = (await studio.api(list))[list.replace("hermes-", "")];
    expect(made.map((one) => String(one[kept]))).toEqual(["42"]);
  }
});

test("a setting of Hermes keeps what was typed, and does not overwrite a change on disk", async ({ page, studio }) => {
  await studio.startAtHome({ "config.yaml": "agent:\n  max_turns: 10\n" });
  await page.goto(`${studio.url}/settings/hermes`);
  const turns = page.getByRole("spinbutton").first();
  await expect(turns).toHaveValue("10");
  await turns.fill("20");
  studio.write("config.yaml", "agent:\n  max_turns: 30\n");
  await turns.press("Enter");
  await expect(page.getByRole("alert")).toContainText(/changed elsewhere.*30/);
  expect(studio.read("config.yaml")).toContain("30");
  await button(page, "Keep mine").click();
  await button(page, "Not saved yet: save it").click();
  await expect.poll(() => studio.read("config.yaml")).toContain("20");
});

test("a save whose reply is lost makes one thing, after a reload and further typing too", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/tasks`);
  await loseReply(page, "**/api/tasks");
  await button(page, "New card").click();
  await field(page, "Title").fill("Once");
  await button(page, "Save").dblclick();
  await expect.poll(async () => (await studio.api("tasks")).tasks).toHaveLength(1);

  await page.goto(`${studio.url}/agents`);
  await loseReply(page, "**/api/agents");
  await button(page, "New agent").click();
  await field(page, "Name").fill("Quill");
  await button(page, "Save").click();
  await expect(dialog(page).getByRole("alert")).toContainText("cannot be reached");
  await field(page, "Name").fill("Quill II");
  await button(page, "Save").click();
  await expect(dialog(page)).toBeHidden();

  await loseReply(page, "**/api/agents");
  await button(page, "New agent").click();
  await field(page, "Name").fill("Ink");
  await button(page, "Save").click();
  await expect(dialog(page).getByRole("alert")).toContainText("cannot be reached");
  await page.reload();
  await button(page, "New agent").click();
  await field(page, "Name").fill("Another");
  await button(page, "Save").click();
  await expect(dialog(page).getByRole("alert")).toContainText("Your earlier try was saved");
  const own = (await studio.api("agents")).agents.filter(({ isBuiltIn }) => !isBuiltIn);
  expect(own.map(({ name }) => name)).toEqual(["Ink", "Quill II"]);
  expect((await studio.api("tasks")).tasks).toHaveLength(1);

  // This command does not go through `useForm`.
  const { crew } = await studio.api("crews", { name: "Pair", members: [{}] });
  await page.goto(`${studio.url}/crews/${crew.id}`);
  await loseReply(page, "**/clone");
  for (const outcome of ["cannot be reached", "Copy of Pair"]) {
    await button(page, "Crew actions").click();
    await page.getByRole("menuitem", { name: "Clone" }).click();
    await expect(page.getByText(outcome).first()).toBeVisible();
  }
  expect((await studio.api("crews")).crews).toHaveLength(2);
});

test("a draft outlasts Escape, a click outside and a reload, and an eleventh tag is refused", async ({
  page,
  studio,
}) => {
  await page.goto(`${await studio.start()}/agents`);
  const leavings = [() => page.keyboard.press("Escape"), () => page.mouse.click(5, 400), () => page.reload()];
  await button(page, "New agent").click();
  await field(page, "Name").fill("Quill");
  for (const leave of leavings) {
    await leave();
    await expect(dialog(page)).toBeHidden();
    await button(page, "New agent").click();
    await expect(field(page, "Name")).toHaveValue("Quill");
    await expect(field(page, "Name")).toBeFocused();
  }
  await dialog(page)
    .getByRole("textbox")
    .last()
    .fill([..."abcdefghijk"].join(", "));
  await button(page, "Save").click();
  await expect(dialog(page).getByRole("alert")).toContainText("“k” is one too many");
  await button(page, "Cancel").click();
  await button(page, "New agent").click();
  await expect(field(page, "Name")).toHaveValue("");
});

test("what may be a secret is never stored, and is given up only when asked", async ({ page, studio }) => {
  const stored = () => page.evaluate(() => JSON.stringify(localStorage));
  await page.goto(`${await studio.start()}/jobs?open=channels`);
  await button(page, "New channel").click();
  await field(page, "Address").fill("http://127.0.0.1/hunter2");
  await page.keyboard.press("Escape");
  await button(page, "New channel").click();
  await expect(field(page, "Address")).toHaveValue(/hunter2/);
  expect(await stored()).not.toContain("hunter2");
  await button(page, "Cancel").click();

  await goTo(page, "Insights", "Audit trail");
  await button(page, "Export or redact").click();
  await page.getByRole("menuitem", { name: "Redact a text" }).click();
  await dialog(page).getByRole("textbox").fill("hunter2");
  for (const leave of [
    () => page.keyboard.press("Escape"),
    () => page.mouse.click(5, 400),
    () => page.evaluate(() => history.back()),
  ]) {
    await leave();
    await button(page, "Keep editing").click();
    await expect(button(page, "Keep editing")).toBeHidden();
    await expect(dialog(page).getByRole("textbox")).toHaveValue("hunter2");
  }
  expect(await stored()).not.toContain("hunter2");
  await page.keyboard.press("Escape");
  await button(page, "Discard").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
});

test("a message sent in an outage goes when Studio is back, and outlasts its page", async ({
  page,
  context,
  studio,
}) => {
  await page.goto(`${await studio.start()}/chat`);
  await say(page, "first");
  await expect(replies(page)).toHaveText(["echo: first"]);
  await studio.kill();
  await say(page, "second");
  await expect(page.getByText("The message was not sent")).toBeVisible();
  await studio.start();
  await expect(replies(page)).toHaveText(["echo: first", "echo: second"]);

  await studio.kill();
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("milk") });
  await say(page, "[[say Third.]]");
  await expect(page.getByText("The message was not sent")).toBeVisible();
  const address = page.url();
  const again = await context.newPage();
  await page.close();
  await studio.start();
  await again.goto(address);
  await button(again, "Try again").click();
  await expect(replies(again).last()).toHaveText("Third.");
  await expect(again.getByRole("link", { name: "a.txt" })).toBeVisible();
  expect(await again.evaluate(() => JSON.stringify(localStorage))).not.toContain("Third");
});

test("a workflow comes back after Clear, is not overwritten, and goes into a template", async ({ page, studio }) => {
  await studio.start();
  const { crew } = await studio.api("crews", {
    name: "Pair",
    members: [{}, { persona: "ada", systemPrompt: "Be brief." }],
  });
  const draw = (label: string) => {
    const tasks = [{ id: "a", label, prompt: "Look.", assigneeId: crew.members[1].id }];
    return studio.api(`crews/${crew.id}/workflow`, { tasks, edges: [] }, "PUT");
  };
  const labels = async () => (await studio.api(`crews/${crew.id}/workflow`)).workflow.tasks.map(({ label }) => label);
  await draw("Look");
  await page.goto(`${studio.url}/crews/${crew.id}?tab=workflow`);
  await button(page, "Clear").click();
  await expect.poll(labels).toEqual([]);
  await page.reload();
  await button(page, "Bring it back").click();
  await expect.poll(labels).toEqual(["Look"]);
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();

  await page.route("**/workflow", (route) => draw("Theirs").then(() => route.continue()), { times: 1 });
  await page.locator(".react-flow__node").click();
  await page.getByLabel("Label").fill("Mine");
  await expect(page.getByRole("alert")).toContainText("changed elsewhere");
  expect(await labels()).toEqual(["Theirs"]);
  await button(page, "Keep mine").click();
  await expect.poll(labels).toEqual(["Mine"]);

  await button(page, "Crew actions").click();
  await page.getByRole("menuitem", { name: "Save as a template" }).click();
  await field(page, "Name").fill("Lookouts");
  await button(page, "Save").click();
  await expect(dialog(page)).toBeHidden();
  await page.goto(`${studio.url}/crews`);
  await page
    .getByRole("button", { name: /Lookouts/ })
    .first()
    .click();
  await button(page, "Create").click();
  await page.getByRole("radio", { name: "Workflow" }).check();
  await expect(page.locator(".react-flow__node")).toContainText(/Mine.*Ada/);
  expect((await studio.api("crews")).crews[0]).toMatchObject({
    name: "Lookouts",
    members: [{}, { systemPrompt: "Be brief." }],
  });
});

test("a saved query that was changed elsewhere is shown before it is replaced", async ({ page, studio }) => {
  await studio.start();
  const { query } = await studio.api("analytics/queries", { name: "Count", sql: "SELECT 1" });
  await page.goto(`${studio.url}/sql`);
  const editor = page.getByRole("textbox", { name: "Query" });
  await editor.fill("SELECT 'typed'");
  await button(page, "Count").click();
  await button(page, "Undo").click();
  await expect(editor).toHaveValue("SELECT 'typed'");
  await button(page, "Count").click();
  await editor.fill("SELECT 2");
  await studio.api(`analytics/queries/${query.id}`, { sql: "SELECT 3" }, "PATCH");
  await button(page, "Save").click();
  await expect(dialog(page).getByRole("alert")).toContainText(/changed elsewhere.*SELECT 3/);
  await button(page, "Replace").click();
  await expect.poll(async () => (await studio.api("analytics/queries")).queries).toMatchObject([{ sql: "SELECT 2" }]);
});

test("a file's draft outlasts a reload, and what it overwrites goes to the trash", async ({ page, studio }) => {
  await page.goto(`${await studio.startAtHome({ "workspace/a.txt": "one" })}/files?path=a.txt`);
  await append(page, " mine");
  studio.write("workspace/a.txt", "theirs");
  await page.reload();
  await button(page, "Overwrite").click();
  await expect.poll(() => studio.read("workspace/a.txt")).toBe("one mine");
  await expect.poll(async () => (await studio.api("trash")).items).toMatchObject([{ path: "a.txt", bytes: 6 }]);
});

import { existsSync } from "node:fs";
import { card, expect, expectAccessible, folderToRemove, goTo, test } from "../support/studio";

const button = (scope, name) => scope.getByRole("button", { name, exact: true });

test("a crew is made from a template, dispatched, held by its budget, and its result reviewed", async ({
  page,
  studio,
}) => {
  await page.goto(`${await studio.start()}/crews`);
  const dialog = page.getByRole("dialog");
  const steps = page.getByRole("group", { name: "Steps" });
  await page.getByRole("radio", { name: "Research" }).check();
  await page.getByRole("button", { name: /Deep Dive/ }).click();
  await expect(dialog.getByLabel("Name")).toHaveValue("Deep Dive");
  await button(dialog.getByRole("group", { name: "Member 2" }), "Remove").click();
  await expectAccessible(page);
  await button(dialog, "Create").click();
  await expect(page.getByRole("article").getByRole("link")).toHaveText(["Luna", "Kai"]);

  await page.getByRole("radio", { name: "Usage" }).check();
  await button(page, "New budget").click();
  await dialog.getByLabel("Period").selectOption("In all");
  await dialog.getByLabel("Limit in tokens").fill("100");
  await button(dialog, "Save").click();
  await expect(page.getByText("0 of 100 tokens")).toBeVisible();

  await button(page, "Start work").click();
  await dialog.getByLabel("Task").fill("[[say The Moon does it.]] Why are there tides?");
  await dialog.getByRole("radio", { name: "Sequential" }).check();
  await dialog.getByLabel("Put the result on the board").check();
  await expect(dialog).toContainText("Luna and Kai will work on this in turn");
  await button(dialog, "Start").click();
  await expect(page.getByRole("article", { name: "Luna" })).toContainText("The Moon does it.");
  await expect(steps.locator("summary")).toContainText(["Completed", "Held by a budget"]);
  await expectAccessible(page);

  await page.getByRole("link", { name: "Open budgets" }).click();
  await expect(page.getByRole("article", { name: "Deep Dive" })).toContainText("120 of 100 tokens");
  await button(page, "Change the budget").click();
  await dialog.getByLabel("Limit in tokens").fill("1000");
  await button(dialog, "Save").click();
  await expect(page.getByText("240 of 1,000 tokens")).toBeVisible();

  await goTo(page, "Work", "Missions and crew runs");
  await expect(page.getByRole("row").last()).toContainText(/tides.*Crew: Deep Dive.*Completed/);
  await goTo(page, "Work", "Live");
  await page.getByRole("radio", { name: "Finished 2" }).check();
  await expect(page.getByRole("article", { name: "Kai" })).toContainText("Crew: Deep Dive");
  await goTo(page, "Work");
  await page
    .getByRole("main")
    .getByText(/^Review: .*tides/)
    .click();
  await expect(dialog.getByRole("region", { name: "Result" })).toContainText("The Moon does it.");
  await dialog.getByLabel("Assignee").fill("ada");
  await page.keyboard.press("Enter");
  await button(dialog, "Start over with Ada").click();
  await expect
    .poll(async () => (await studio.api("dispatches")).dispatches.map(({ status }) => status))
    .toEqual(["completed", "completed"]);
});

test("a workflow is drawn, undone, laid out, run on the same canvas and replayed", async ({ page, studio }) => {
  await studio.start();
  const { crew } = await studio.api("crews", { name: "Pair", members: [{}, { persona: "ada" }] });
  const { folder, remove } = folderToRemove();
  const saved = async () => (await studio.api(`crews/${crew.id}/workflow`)).workflow;
  const links = async () => (await saved())?.edges.map(({ from, to }) => `${from.at(-1)}>${to.at(-1)}`);
  const node = (name) => page.locator(".react-flow__node", { hasText: name });
  const dialog = page.getByRole("dialog");
  await page.goto(`${studio.url}/crews/${crew.id}?tab=workflow`);
  for (const [label, prompt] of [
    ["Look", "[[say Seen.]]"],
    ["Tidy", remove],
    ["Report", "[[say All done.]]"],
  ]) {
    await button(page, "Add a step").click();
    await page.getByLabel("Label").fill(label);
    await page.getByLabel("Prompt").fill(prompt);
  }
  await page.getByRole("checkbox", { name: "Tidy" }).check();
  await button(page, "Connect").click();
  for (const name of ["Look", "Tidy", "Report", "Look"]) await node(name).click();
  await expect(page.getByText("That link would close a cycle")).toBeVisible();
  await button(page, "Connect").click();
  await expect.poll(links).toEqual(["2>3", "1>2"]);

  await node("Tidy").click();
  await page.keyboard.press("Delete");
  await expect.poll(links).toEqual([]);
  await page.keyboard.press("Control+z");
  await expect.poll(links).toEqual(["2>3", "1>2"]);
  await node("Look").hover();
  await page.mouse.down();
  await page.mouse.move(700, 650, { steps: 5 });
  await page.mouse.up();
  await expect.poll(async () => (await saved()).tasks[0].y).toBeGreaterThan(50);
  await page.reload();
  await button(page, "Auto-layout").click();
  await expect.poll(async () => (await saved()).tasks.map(({ y }) => y)).toEqual([0, 0, 0]);
  await expectAccessible(page);

  await button(page, "Start work").click();
  await dialog.getByLabel("Task").fill("Clean up");
  await button(dialog, "Start").click();
  await expect(node("Tidy")).toContainText("Needs approval");
  await card(page).getByRole("button", { name: /once/i }).click();
  await expect(node("Report")).toContainText("Completed");
  expect(existsSync(folder)).toBe(false);
  await node("Report").click();
  await expect(page.getByRole("group", { name: "Steps" }).locator(".markdown")).toHaveText("All done.");

  await button(page, "Replay").click();
  await expect(node("Report")).toContainText("Pending");
  for (const _ of [1, 2]) await page.getByRole("slider").press("ArrowRight");
  await expect(page.getByText("Studio finished the step “Look”")).toBeVisible();
  await expect(page.locator(".react-flow__node")).toContainText(["Completed", "Pending", "Pending"]);
  await expectAccessible(page);
});

test("a member's request names it, and without a backend the screens say what they need", async ({ page, studio }) => {
  await studio.start();
  const { crew } = await studio.api("crews", { name: "Checks", members: [{ persona: "ada" }] });
  await studio.api(`crews/${crew.id}/dispatch`, { goal: folderToRemove().remove });
  await page.goto(`${studio.url}/approvals`);
  const request = page.getByRole("region", { name: "Ada asks to run this" });
  await expect(request).toBeVisible();
  const { events } = await studio.api(`events/replay?sessionKey=${crew.members[0].sessionKey}`);
  expect(events.at(-1).payload).toMatchObject({ agentId: "builtin-ada", agentName: "Ada" });
  await request.getByRole("button", { name: "Deny" }).click();
  await expect(request).toBeHidden();

  await studio.kill();
  await studio.start({ HERMES_API_URL: "http://127.0.0.1:1", HERMES_HOME: "/nonexistent" });
  for (const screen of ["crews", "conductor", "jobs"]) {
    await page.goto(`${studio.url}/${screen}`);
    await expect(page.getByRole("main")).toContainText("The backend cannot be reached");
  }
  await expect(page.getByRole("link", { name: "Needs a backend" })).toHaveText(["Schedules", "Jobs"]);
  await goTo(page, "Agents");
  await expect(page.getByRole("main").getByRole("img", { name: "Needs a Hermes home" })).toHaveCount(4);
});

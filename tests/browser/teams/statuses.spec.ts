// Screens report statuses, deletions and dates accurately.

import { button, composer, expect, expectAccessible, folderToRemove, test } from "../support/studio";

test("a double click runs a job once, and what a budget holds does not read as running", async ({ page, studio }) => {
  await studio.start();
  const { job } = await studio.api("hermes-jobs", { prompt: "[[say Charted.]]", schedule: "every 30d" });
  const { budget } = await studio.api("budgets", { scope: "global", period: "total", limitTokens: 0 });
  await page.goto(`${studio.url}/jobs?open=${job.id}`);
  await button(page, "Run now").dblclick({ delay: 200 });
  await expect(page.getByRole("region", { name: job.name })).toContainText("Held by a budget");
  await page.getByRole("link", { name: "Open the chat" }).click();
  await expect(page.getByRole("main")).toContainText("Held by a budget");
  await expect(page.getByText("Working")).toHaveCount(0);
  await studio.api(`budgets/${budget.id}`, undefined, "DELETE");
  await expect
    .poll(async () => (await studio.api("hermes-runs")).runs.map(({ status }) => status))
    .toEqual(["success"]);
});

test("a mission with a denied request is incomplete, and a similar one keeps its settings", async ({
  page,
  studio,
}) => {
  await studio.start();
  await studio.api("prices", { model: "scripted", input: 5, output: 5 });
  const plan = JSON.stringify({ tasks: [{ id: "a", title: "Tidy", prompt: folderToRemove().remove }] });
  const goal = `Tidy up\n[[say ${plan.replaceAll("[[", "\\u005b\\u005b").replaceAll("]]", "\\u005d\\u005d")}]]`;
  const { missionId } = await studio.api("conductor-spawn", { goal, reviewPlan: true, limitUsd: 7 });
  await page.goto(`${studio.url}/conductor?mission=${missionId}`);
  await expect(page.getByText("Plan needs review")).toBeVisible();
  await studio.api(`missions/${missionId}/approve`, {});
  await button(page, "Deny").click();
  await expect(button(page, "Retry what is incomplete")).toBeVisible();
  await expect(page.getByText("Completed")).toHaveCount(0);
  await expectAccessible(page);

  await button(page, "Actions for this work").click();
  await page.getByRole("menuitem", { name: "Start a similar mission" }).click();
  await expect(page.getByText(/Review the plan.*\$7/)).toBeVisible();
});

test("a deletion names what is in its way, and a workflow that is not saved is not dispatched", async ({
  page,
  studio,
}) => {
  await studio.start();
  const { crew } = await studio.api("crews", { name: "Pair", goal: "Go", members: [{ persona: "ada" }] });
  await studio.api(`crews/${crew.id}/workflow`, { tasks: [{ id: "a", assigneeId: null }], edges: [] }, "PUT");
  await studio.api("hermes-jobs", { name: "Nightly", prompt: "Go", schedule: "every 30d", crewId: crew.id });
  await page.goto(`${studio.url}/crews/${crew.id}?tab=workflow`);
  await button(page, "Crew actions").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await expect(page.getByRole("link", { name: "Job · Nightly" })).toBeVisible();
  await expect(button(page.getByRole("dialog"), "Delete")).toBeDisabled();
  await button(page, "Cancel").click();

  await page.route("**/workflow", (route) => route.abort());
  await button(page, "Add a step").click();
  await button(page, "Start work").click();
  await expect(page.getByRole("dialog")).toContainText("changes that are not saved");
  await expect(button(page, "Start")).toBeDisabled();
});

test("dates can be typed, cards are found by their text, and a new chat is in the present", async ({
  page,
  studio,
}) => {
  await studio.start();
  const { task } = await studio.api("tasks", { title: "Alpha", description: "About tides", tags: ["sea"] });
  await studio.api("tasks", { title: "Beta" });
  await page.goto(`${studio.url}/tasks`);
  for (const words of ["tides", "#sea"]) {
    await page.getByRole("searchbox").fill(words);
    await expect(page.locator("[data-task]")).toHaveText([/Alpha/]);
  }
  await page.locator("[data-task]").click();
  await page.locator("input[type=date]").pressSequentially("010227");
  await page.keyboard.press("Enter");
  await expect.poll(async () => (await studio.api(`tasks/${task.id}`)).task.dueDate).toBe("2027-01-02");

  await page.goto(`${studio.url}/audit`);
  const to = page.locator("input[type=datetime-local]").last();
  await to.pressSequentially("010220350825A");
  await expect(to).toHaveValue("2035-01-02T08:25");
  await expect(page).toHaveURL(/until=\d+9999/);

  await page.goto(`${studio.url}/agents?at=1`);
  await expect(button(page, "Back to now")).toBeVisible();
  await page.keyboard.press("Control+k");
  await page.getByRole("option", { name: "New chat" }).click();
  await expect(composer(page)).toBeVisible();
  expect(page.url()).not.toContain("at=");
});

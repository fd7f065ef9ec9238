import { readFileSync } from "node:fs";
import { expect, expectAccessible, plainRig, test } from "../support/studio";

const button = (scope, name) => scope.getByRole("button", { name, exact: true });

/** Makes the scripted model answer with this plan, and leaves the directives inside it for the workers. */
const planning = (tasks) =>
  `[[say ${JSON.stringify({ tasks }).replaceAll("[[", "\\u005b\\u005b").replaceAll("]]", "\\u005d\\u005d")} ]]`;

test("a mission is set up, reviewed, watched, exported and put on the board", async ({ page, studio }) => {
  await page.goto(`${await studio.start({ HERMES_HOME: plainRig("HERMES_HOME") })}/conductor`);
  await studio.api("prices", { model: "scripted", input: 1, output: 1 });
  const dialog = page.getByRole("dialog");
  const office = page.getByRole("region", { name: "Office" });
  const goal = page.getByRole("textbox", { name: "Task" });
  await button(page, "Start work").click();
  await dialog.getByRole("radio", { name: "Plan it for me" }).check();
  await button(page, "Review Mission").click();
  await expect(page.getByRole("group", { name: "Studio's plugin" })).toContainText("Not installed");
  await goal.press("Control+Enter");
  await expect(page.getByRole("alert")).toContainText("Supervised work cannot start");

  await page.keyboard.press("Control+Shift+S");
  await dialog.getByLabel("Supervised").uncheck();
  await dialog.getByLabel("Workers at a time").selectOption("1");
  await dialog.getByLabel("Review the plan first").check();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await page.reload();
  await button(page, "Start work").click();
  await expect(goal).toHaveValue(/^Review/);
  await button(page, "Discard").click();
  await dialog.getByRole("radio", { name: "Plan it for me" }).check();
  await expect(page.getByText("Workers at a time: 1 · Unattended · Review the plan first")).toBeVisible();
  const tasks = [
    { id: "a", title: "Measure", prompt: "[[say It is 3 m.]]", persona: "luna" },
    { id: "b", title: "Dawdle", prompt: "Wait", dependsOn: ["a"] },
    { id: "c", title: "Chart", prompt: "Draw", dependsOn: ["b"] },
  ];
  await goal.fill(`Tides\n${planning(tasks)}`);
  await goal.press("Control+Enter");

  await button(page.getByRole("group", { name: "Dawdle" }), "Remove").click();
  await expect(page.getByRole("group", { name: "Chart" }).first()).toContainText("After: Measure");
  await page.goto(`${studio.url}/inbox`);
  await page.getByRole("listitem", { name: "Plan needs review: Tides" }).getByRole("link").click();
  await expect(page).toHaveURL(/conductor/);
  await expect(page.getByText("This is your unsaved draft.")).toBeVisible();
  await expect(page.getByRole("group", { name: "Chart" }).first()).toContainText("After: Measure");
  await page.getByLabel("Prompt").last().fill("[[say Charted.]]");
  await button(page, "Approve and start").click();
  const steps = page.getByRole("group", { name: "Steps" });
  await expect(steps.locator("summary")).toContainText(["Measure", "Chart"]);
  await expect(office.or(page.locator(".react-flow"))).toHaveCount(0);
  await page.getByRole("radio", { name: "Office" }).check();
  await expect(steps).toBeHidden();
  await expect(office.getByRole("link")).toContainText([/Luna.*Measure.*It is 3 m/, /Chart.*Charted/]);
  await expect(button(page, "Make a card")).toBeVisible();
  for (const layout of ["Round table", "War room"]) {
    await office.getByRole("radio", { name: layout }).check();
    await expect(office.getByRole("link")).toHaveCount(2);
    await expectAccessible(page);
  }
  expect(await page.evaluate(() => localStorage["hermes-studio:office-layout"])).toBe("warroom");
  await page.getByRole("button", { name: /480 tokens/ }).hover();
  await expect(dialog).toContainText(/Measure.*25%/);
  await page.keyboard.press("Escape");

  await button(page, "Actions for this work").click();
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("menuitem", { name: "Export" }).click(),
  ]);
  expect(readFileSync(await file.path(), "utf8")).toMatch(/^# Tides\n.*## Measure \(Completed\)\n\nIt is 3 m/s);
  await button(page, "Make a card").click();
  await button(dialog, "Save").click();
  await expect(dialog).toBeHidden();
  await page.keyboard.press("Control+3");
  await expect(page.getByRole("region", { name: "Office" })).toBeHidden();
  await page.locator("[data-task]", { hasText: "Tides" }).click();
  await expect(dialog).toContainText("Charted.");
  await dialog.getByRole("link", { name: "Open the mission" }).click();
  await button(page, "Actions for this work").click();
  await page.getByRole("menuitem", { name: "Start a similar mission" }).click();
  await expect(goal).toHaveValue(/^Tides/);
  await button(dialog, "Cancel").click();
  await expect(page.getByRole("row").last()).toContainText("Completed");
});

test("a silent worker is flagged, and the mission stopped", async ({ page, studio }) => {
  await studio.start();
  const { missionId } = await studio.api("conductor-spawn", {
    goal: planning([{ id: "a", prompt: "[[stream 2 600000]]" }]),
  });
  await page.clock.install();
  await page.goto(`${studio.url}/conductor?mission=${missionId}`);
  await page.getByRole("radio", { name: "Office" }).check();
  const office = page.getByRole("region", { name: "Office" });
  await expect(office).toContainText("t1");
  await page.clock.fastForward(65_000);
  await button(page, "Keep waiting").click();
  await expect(office).not.toContainText("Possibly stale");
  await page.clock.fastForward(65_000);
  await expect(office).toContainText("Possibly stale");
  await button(page, "Stop").last().click();
  await button(page.getByRole("dialog"), "Stop").click();
  await expect(office).toContainText("Stopped");
  await expect(button(page, "Resume")).toBeVisible();
});

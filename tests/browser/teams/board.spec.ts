import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import type { Page } from "@playwright/test";
import { button, expect, expectAccessible, rig, test } from "../support/studio";

const lane = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const task = (page: Page, title: string) => page.locator("[data-task]", { hasText: title });

test("a card gets a checklist, a dependency, a file and comments, and goes to its agent", async ({ page, studio }) => {
  await studio.start();
  const { task: design } = await studio.api("tasks", { title: "Design" });
  const { task: build } = await studio.api("tasks", { title: "Build", assignee: "kai", dueDate: "2020-01-31" });
  await page.goto(`${studio.url}/tasks/${build.id}`);
  const card = page.getByRole("dialog", { name: "Card" });
  await card.getByLabel("New item").fill("Write tests");
  await page.keyboard.press("Enter");
  await card.getByRole("checkbox", { name: "Write tests" }).check();
  await card.getByLabel("Find a card to wait for").fill("des");
  await page.keyboard.press("Enter");
  await expect(card.getByRole("link", { name: "Design" })).toBeVisible();
  await card
    .locator("[type=file]")
    .setInputFiles({ name: "spec.txt", mimeType: "text/plain", buffer: Buffer.from("Blue") });
  await expect(card.getByRole("link", { name: "spec.txt" })).toBeVisible();

  await card.getByLabel("Write a comment").fill("Make it **fast**");
  await page.reload();
  await button(card, "Comment").click();
  await expect(card.getByRole("region", { name: "Activity" }).locator("strong")).toHaveText("fast");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  for (const name of ["Waits for 1 card", "1 of 1 ticked", "1 comment", "1 file"]) {
    await expect(task(page, "Build").getByRole("img", { name })).toBeVisible();
  }
  await expect(task(page, "Build")).toContainText("was due Jan 31, 2020");

  await page.goto(`${studio.url}/tasks/${design.id}`);
  await card.getByLabel("Find a card to wait for").fill("Build");
  await page.keyboard.press("Enter");
  await expect(card.getByRole("alert")).toContainText("cannot depend on itself, or on a card that depends on it");
  await button(card, "Delete").click();
  await expect(card.getByText("1 card depends on this one")).toBeVisible();

  await card.getByRole("link", { name: "Build" }).click();
  await card.getByLabel("Write a comment").fill("[[say It is built]]");
  await button(card, "Comment and send to Kai").click();
  await expect(card.getByRole("region", { name: "Result" })).toContainText("It is built");
});

test("a column is given a limit, and starts its cards", async ({ page, studio }) => {
  await studio.start();
  await studio.api("tasks", { title: "Alpha", description: "[[say Done]]", assignee: "kai" });
  await studio.api("tasks", { title: "Beta" });
  await studio.api("tasks", { title: "Gamma" });
  await page.goto(`${studio.url}/tasks`);
  await button(page, "Column rules").click();
  const rule = page.getByRole("group", { name: "To Do" });
  await rule.getByLabel("Limit").fill("1");
  await rule.getByLabel("Starts its cards").check();
  await expectAccessible(page);
  await button(page, "Save").click();
  await expect(lane(page, "To Do").getByRole("heading")).toContainText("0/1");

  await task(page, "Alpha").press("Shift+ArrowRight");
  await expect(lane(page, "Review")).toContainText("Alpha");
  await task(page, "Beta").press("Shift+ArrowRight");
  await expect(task(page, "Beta").getByRole("img", { name: /did not start it: .*To run this card/ })).toBeVisible();
  await task(page, "Gamma").press("Shift+ArrowRight");
  await expect(page.getByText("To Do is at its limit of 1").first()).toBeVisible();
  await expect(lane(page, "Backlog")).toContainText("Gamma");
});

test("Hermes's board shows what Hermes writes, and is changed through it", async ({ page, studio }) => {
  const program = join(dirname(rig("HERMES_PYTHON")), "hermes");
  await page.goto(`${await studio.startAtHome({}, { HERMES_AGENT_PATH: program })}/hermes-boards`);
  const env = { HOME: studio.folder, HERMES_HOME: join(studio.folder, "home") };
  const hermes = (...words: string[]) => execFileSync(program, ["kanban", ...words], { env, encoding: "utf8" });
  await expect(page.getByText("No cards")).toBeVisible();
  hermes("create", "From the terminal");
  await lane(page, "Ready").getByRole("button", { name: "From the terminal" }).click();
  await page.getByLabel("Write a comment").fill("Seen in Studio");
  await button(page, "Comment").click();
  await expect(page.getByRole("region", { name: "Comments" }).locator(".markdown")).toHaveText("Seen in Studio");
  await button(page, "Block").click();
  await expect(button(page, "Unblock")).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(lane(page, "Blocked")).toContainText("From the terminal");

  await button(page, "New card").click();
  await page.getByLabel("Title").fill("From Studio");
  await button(page, "Save").click();
  await expect(lane(page, "Ready")).toContainText("From Studio");
  expect(hermes("list")).toMatch(/blocked.*From the terminal/);
  await expectAccessible(page);
});

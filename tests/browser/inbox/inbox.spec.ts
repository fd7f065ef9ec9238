import { existsSync } from "node:fs";
import type { Page } from "@playwright/test";
import { button, card, expect, expectAccessible, folderToRemove, promptsWith, test } from "../support/studio";

const item = (page: Page, name: string | RegExp) => page.getByRole("listitem", { name });
const current = (page: Page) => page.locator("[data-item][aria-current]");

/** Presses a button's key, once the item under the cursor takes answers. */
async function press(page: Page, key: string, name: string) {
  await expect(button(current(page), name)).toBeEnabled();
  await page.keyboard.press(key);
}

test("each kind of item is settled from the keyboard, and clears in another window", async ({
  page,
  context,
  studio,
}) => {
  await studio.start();
  const { folder, remove } = folderToRemove();
  const marker = `Sound ${folder}`;
  await studio.api("sessions/send", { message: `Tidy [[say It holds only old logs.]]${remove}` });
  await studio.api("sessions/send", { message: `${marker} [[fail 401]]` });
  await studio.api("tasks", { title: "Paint the buoy", column: "review" });
  const { job } = await studio.api("hermes-jobs", {
    name: "Tides",
    prompt: `[[say ${"High water. ".repeat(60)}The end.]]`,
    schedule: "every 30d",
  });
  await studio.api(`hermes-jobs/${job.id}?action=run`, {});
  const other = await context.newPage();
  for (const window of [other, page]) await window.goto(`${studio.url}/inbox`);
  await page.bringToFront();

  await expect(page.locator("[data-item]")).toContainText([
    /only old logs.*Folder:/s,
    /Failed/,
    /Ready for review/,
    /Finished/,
  ]);
  await expect(page).toHaveTitle(/^\(3\) Inbox/);
  await expect(page.getByRole("contentinfo")).toContainText("3 things need you");
  await expect(item(page, /^Failed/).getByRole("link", { name: "Check Models and keys" })).toBeVisible();
  await expectAccessible(page);

  await press(page, "Control+Shift+A", "Approve once");
  await expect(card(other)).toHaveCount(0);
  await expect.poll(() => existsSync(folder)).toBe(false);

  const tries = promptsWith(marker).length;
  const failure = await current(page).getAttribute("data-item");
  await press(page, "r", "Try again");
  await expect.poll(() => promptsWith(marker).length).toBeGreaterThan(tries);
  await expect(page.locator(`[data-item="${failure}"]`)).toHaveCount(0);
  await expect(item(page, /^Failed/)).toBeVisible();

  await item(page, /^Failed/)
    .getByText("HTTP 401")
    .click();
  await page.keyboard.press("j");
  await press(page, "a", "Accept");
  await expect(item(other, /Paint the buoy/)).toHaveCount(0);
  expect((await studio.api("tasks")).tasks[0].column).toBe("done");
  await expect(current(page)).toContainText("Tides");
  await page.keyboard.press("v");
  await expect(current(page)).toContainText("The end.");
  await page.keyboard.press("Shift+E");
  await expect(page.getByText("1 item dismissed")).toBeVisible();
  await expect(item(other, /Tides/)).toHaveCount(0);
  await page.keyboard.press("z");
  await expect(item(other, /Tides/)).toBeVisible();
});

test("a key does nothing to an item that has just come under the cursor", async ({ page, studio }) => {
  await studio.start();
  for (const title of ["Alpha", "Beta"]) await studio.api("tasks", { title, column: "review" });
  await page.goto(`${studio.url}/inbox`);
  await expect(button(current(page), "Accept")).toBeEnabled();

  // The key is pressed in the instant that another device settles the first item.
  await page.evaluate(() => {
    const observer = new MutationObserver(() => {
      if (document.querySelectorAll("[data-item]").length > 1) return;
      observer.disconnect();
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true }));
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
  await studio.api(`inbox/${await current(page).getAttribute("data-item")}/dismiss`, {});
  await expect(current(page)).toContainText("Alpha");
  await press(page, "e", "Dismiss");
  await expect(page.getByRole("contentinfo")).toContainText("Nothing needs you");
  expect((await studio.api("tasks")).tasks.map(({ column }) => column)).toEqual(["review", "review"]);
});

test("a budget is raised and a plan approved in place, and a streaming reply fetches nothing", async ({
  page,
  studio,
}) => {
  await studio.start();
  await studio.api("budgets", { scope: "global", period: "total", limitTokens: 100 });
  const plan = JSON.stringify({ tasks: [{ id: "a", title: "Measure", prompt: "@stream 400 100@" }] }).replace(
    /@(.*)@/,
    "\\u005b\\u005b$1\\u005d\\u005d",
  );
  await studio.api("conductor-spawn", { goal: `Survey\n[[say ${plan} ]]`, reviewPlan: true });
  await page.goto(`${studio.url}/inbox`);
  await expect(page.locator("[data-item]")).toContainText(["of 100 tokens", "Measure"]);

  await press(page, "b", "Raise the limit");
  await page
    .getByRole("dialog")
    .getByLabel(/tokens/i)
    .fill("100000");
  await page.keyboard.press("Enter");
  await expect(page.locator("[data-item]")).toHaveCount(1);
  await press(page, "a", "Approve and start");
  const running = page.getByRole("region", { name: "Running now" });
  await expect(running).toContainText(/Survey[3-9]s.*Writing/);

  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  await expect(running).toContainText(/Survey([7-9]|\d\d)s/);
  expect(fetched.filter((url) => url.endsWith("/api/inbox"))).toEqual([]);
});

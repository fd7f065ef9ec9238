// Erased and redacted text does not live on in a browser.

import type { Page } from "@playwright/test";
import { button, composer, expect, expectSafeToReload, test } from "../support/studio";

const SECRET = "sk-hunter2-0123";
const stored = (page: Page) => page.evaluate(() => JSON.stringify(localStorage));
const editor = (page: Page) => page.getByRole("textbox", { name: "Query" });
const file = (name: string, text: string) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

test("an open card loses the text, keeps the typing, and does not write it back", async ({ page, studio }) => {
  await studio.start();
  const { task } = await studio.api("tasks", { title: `Rotate ${SECRET}`, description: `It is ${SECRET}.` });
  await page.goto(`${studio.url}/tasks`);
  await page.locator("[data-task]").click();
  await page.getByRole("button", { name: /^Edit/ }).click();
  await page.getByLabel("Description").fill(`It is ${SECRET}. Ask Ada.`);
  await studio.api("log/redact", { text: SECRET });
  await expect(page.getByRole("textbox", { name: "Description" })).toHaveValue("It is [redacted]. Ask Ada.");
  await expect(page.getByRole("textbox", { name: "Title" })).toHaveValue("Rotate [redacted]");
  expect(await stored(page)).not.toContain(SECRET);
  await button(page.getByRole("dialog"), "Close").click();
  await expect
    .poll(async () => (await studio.api(`tasks/${task.id}`)).task.description)
    .toBe("It is [redacted]. Ask Ada.");
  expect(JSON.stringify(await studio.api("log"))).not.toContain(SECRET);
});

test("drafts are cleaned of what was removed while the browser was closed", async ({ page, context, studio }) => {
  await studio.start();
  const [kept, erased] = [await studio.api("sessions", {}), await studio.api("sessions", {})].map(
    ({ sessionKey }) => sessionKey,
  );
  await page.goto(`${studio.url}/chat/${erased}`);
  await composer(page).fill("for the erased chat");
  await page.goto(`${studio.url}/sql`);
  await editor(page).fill(`SELECT '${SECRET}', 7`);
  await page.goto(`${studio.url}/jobs`);
  await button(page, "New job").click();
  await page.getByLabel("Prompt").fill(`Use ${SECRET}`);
  await page.goto(`${studio.url}/chat/${kept}`);
  await page.locator("input[type=file]").setInputFiles([file("key.txt", SECRET), file("list.txt", "milk")]);
  await composer(page).fill(`Is ${SECRET} still good?`);
  await expect(page.getByText("key.txt")).toBeVisible();
  await expectSafeToReload(page);
  await page.reload();
  await expect(page.getByText("key.txt")).toBeVisible();
  await page.close();

  await studio.api("log/redact", { text: SECRET });
  await studio.api(`sessions/${erased}/erase`, {});
  const again = await context.newPage();
  await again.goto(`${studio.url}/chat/${kept}`);
  await expect(composer(again)).toHaveValue("Is [redacted] still good?");
  await expect.poll(() => stored(again)).not.toMatch(/hunter2|for the erased chat/);
  await expectSafeToReload(again);
  await again.reload();
  await expect(again.getByText(/^(key|list)\.txt$/)).toHaveText(["list.txt"]);
  await again.goto(`${studio.url}/sql`);
  await expect(editor(again)).toHaveValue("SELECT '[redacted]', 7");
});

test("an earlier release's drafts are taken over and cleaned, and so are the rows on screen", async ({
  page,
  studio,
}) => {
  await page.goto(`${await studio.start()}/chat`);
  await page.evaluate((secret) => {
    localStorage.setItem("hermes-studio.sql", `SELECT '${secret}' AS one`);
    localStorage.setItem("hermes-studio.draft.new", "unsent");
  }, SECRET);
  await page.reload();
  await expect(composer(page)).toHaveValue("unsent");
  await page.goto(`${studio.url}/sql`);
  await editor(page).press("Control+Enter");
  await expect(page.getByRole("cell", { name: SECRET })).toBeVisible();
  await studio.api("log/redact", { text: SECRET });
  await expect(editor(page)).toHaveValue("SELECT '[redacted]' AS one");
  await expect(page.getByText(SECRET)).toHaveCount(0);
  expect(await stored(page)).not.toContain(SECRET);
});

import { existsSync } from "node:fs";
import { expect, expectAccessible, test } from "../support/studio";

test("a backup is taken, scheduled and deleted, and counts towards the disk", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/settings/storage`);
  await expect(page.getByText("None yet")).toBeVisible();
  await page.getByRole("button", { name: "Back up now" }).click();
  await expect(page.getByText(/^By hand · /)).toBeVisible();
  await expect(page.getByText("now", { exact: true })).toBeVisible();
  await expect(page.getByRole("term").filter({ hasText: "Backups" })).toBeVisible();
  const { folder, backups } = await studio.api("backups");
  expect(existsSync(`${folder}/${backups[0].name}`)).toBe(true);

  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("None yet")).toBeVisible();
  expect(existsSync(`${folder}/${backups[0].name}`)).toBe(false);

  await page.getByRole("button", { name: "Change" }).first().click();
  await page.getByRole("combobox", { name: "Backups" }).selectOption("Every day");
  await page.getByLabel("Scheduled backups to keep").fill("3");
  await page.keyboard.press("Enter");
  await expect(page.getByText(/^Scheduled · /)).toBeVisible();
  await expect(page.getByText(/^Keeps up to 3\. Next: /)).toBeVisible();
  await expectAccessible(page);
});

test("retention is off, and says what it would erase before it is saved", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/settings/storage`);
  await studio.api("sessions/send", { message: "[[say Today's.]]", wait: true });
  await expect(page.getByText("Kept for ever")).toHaveCount(3);
  await page.getByRole("button", { name: "Change" }).last().click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Chats").fill("1.5");
  await expect(dialog.getByRole("alert")).toContainText("from 1 to 36500");
  await expect(dialog.getByRole("button", { name: "Save" })).toBeDisabled();
  await dialog.getByLabel("Chats").fill("30");
  await expect(dialog).toContainText("Nothing is that old yet.");
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Save" }).click();

  await expect(page.getByText("30 days")).toBeVisible();
  await expect(page.getByText(/Erased on .* Chats: 0\./)).toBeVisible();
  expect((await studio.api("sessions")).sessions).toHaveLength(1);
});

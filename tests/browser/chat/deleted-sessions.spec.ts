import { button, expect, expectAccessible, sessions, test } from "../support/studio";

test("a deleted session can be restored, or erased with the session that it came from", async ({ page, studio }) => {
  await studio.startAtHome();
  const { sessionKey, runId } = await studio.api("sessions/send", { message: "Harbour dues", wait: true });
  const fork = await studio.api(`sessions/${sessionKey}/fork`, { redoRunId: runId, message: "Pilot fees" });
  const remove = (key) => studio.api(`sessions?sessionKey=${key}`, undefined, "DELETE");
  await remove(sessionKey);
  await page.goto(`${studio.url}/session-history`);
  await page.getByRole("link", { name: "Deleted chats" }).click();
  await expect(page.getByText("Harbour dues")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Restore").click();
  await expect(page.getByText("No deleted chats")).toBeVisible();

  await remove(fork.sessionKey);
  await button(page, "Erase for good").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByText("This is a fork.")).toBeVisible();
  await dialog.getByLabel("Also erase the chats that it came from").check();
  await button(dialog, "Erase for good").click();
  await expect(page.getByText("No deleted chats")).toBeVisible();
  expect(JSON.stringify(await studio.api("log"))).not.toMatch(/Harbour|Pilot/);
  await page.goto(`${studio.url}/session-history`);
  await expect(sessions(page).getByText("No chats yet")).toBeVisible();
});

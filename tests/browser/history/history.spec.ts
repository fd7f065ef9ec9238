import { card, expect, expectAccessible, folderToRemove, replies, say, test } from "../support/studio";

test("the audit trail follows live, leads to the debugger, and the debugger forks", async ({ page, studio }) => {
  const { folder, remove } = folderToRemove();
  await page.goto(`${await studio.start()}/audit`);
  await expect(page.getByText("The log is intact")).toBeVisible();
  await expect(page.getByText("Each change is listed here")).toBeVisible();
  const { sessionKey } = await studio.api("sessions/send", { message: "first", wait: true });
  const { runId } = await studio.api("sessions/send", { sessionKey, message: `${remove}[[then]][[say Left alone.]]` });
  await page.getByText(`Hermes asked to run “rm -rf ${folder}”`).click();
  await expect(page.getByText("Why did this happen?")).toBeVisible();
  await expectAccessible(page);
  await studio.api(`approvals/${(await studio.api("approvals")).approvals[0].id}/deny`, {});
  await expect.poll(async () => (await studio.api(`runs/${runId}`)).run.status).toBe("completed");

  await page.getByRole("link", { name: "Open in the debugger" }).click();
  await expect(page.getByText("Hermes was waiting for approval")).toBeVisible();
  await expect(card(page)).toHaveCount(0);
  await page.getByText("What was sent to the backend").click();
  await expect(page.getByRole("main").getByRole("complementary").getByText("echo: first")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Play" }).click();
  await expect(replies(page)).toHaveText(["echo: first", "Left alone."]);

  const { marks, spans } = await studio.api(`sessions/${sessionKey}/timeline`);
  const endOfFirstTurn = marks.findIndex(({ position }) => position === spans[0].end.position);
  await page.getByRole("slider").fill(String(endOfFirstTurn));
  await expect(replies(page)).toHaveText(["echo: first"]);
  await page.getByRole("button", { name: "Fork from here" }).click();
  await expect(page.getByText("Forked from “first”")).toBeVisible();
  await say(page, "another way");
  await expect(replies(page)).toHaveText(["echo: first", "echo: another way"]);
});

test("a range is replayed with its changes, and a text and a session are removed for good", async ({
  page,
  studio,
}) => {
  await studio.start();
  const { task } = await studio.api("tasks", { title: "Rotate hunter2" });
  await studio.api(`tasks/${task.id}/move`, { column: "done" });
  const { sessionKey } = await studio.api("sessions", { label: "Private matters" });
  await page.goto(`${studio.url}/audit`);
  await page.getByLabel("Kind").selectOption("Cards");
  await page.getByRole("button", { name: "Replay" }).click();
  await page.getByRole("button", { name: "Next event" }).click();
  await expect(page.getByRole("definition").filter({ has: page.locator("del") })).toHaveText("backlogdone");

  const more = page.getByRole("button", { name: "Export or redact" });
  await more.press("ArrowDown");
  await expect(page.getByRole("menu")).toBeFocused();
  await page.keyboard.press("Tab");
  await expect(more).toBeFocused();
  await more.click();
  await page.getByRole("menuitem", { name: "Redact a text" }).click();
  await page.getByLabel("The exact text").fill("hunter2");
  await page.getByRole("button", { name: "Redact for good" }).click();
  await expect(page.getByText("You moved “Rotate [redacted]” from Backlog to Done")).toBeVisible();

  await page.goto(`${studio.url}/chat/${sessionKey}`);
  await page.getByRole("button", { name: "Chat actions" }).click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await page.getByLabel("Erase its content too").check();
  await page.getByRole("button", { name: "Erase for good" }).click();
  await expect(page.getByText("Removed from 1 event")).toBeVisible();
  expect(JSON.stringify(await studio.api("log"))).not.toMatch(/Private matters|hunter2/);
});

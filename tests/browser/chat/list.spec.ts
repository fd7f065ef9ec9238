import { button, expect, expectAccessible, replies, sessions, test } from "../support/studio";

test("an unseen failure comes first, reading clears it everywhere, and unread can be kept", async ({
  page,
  context,
  studio,
}) => {
  await studio.start();
  const { sessionKey } = await studio.api("sessions/send", { sessionKey: "new", message: "Broken [[fail 400]]" });
  await expect.poll(async () => (await studio.api("sessions")).sessions[0].failed).toBe(true);
  for (let made = 0; made < 105; made += 1) await studio.api("sessions", { label: `Chat ${made}` });
  await page.goto(`${studio.url}/chat/new`);
  const list = sessions(page);
  await expect(list.getByRole("heading")).toHaveText(["Needs you", "Today"]);
  await expect(list.getByRole("link").first()).toHaveAccessibleName(/^Broken.*Failed Unread$/);
  await expectAccessible(page);

  const other = await context.newPage();
  await other.goto(`${studio.url}/chat/${sessionKey}`);
  await expect(list.getByRole("heading")).toHaveText(["Today"]);

  await studio.api("sessions/bulk", { sessionKeys: [sessionKey], action: "mark_unread" });
  await expect(sessions(other).getByRole("img", { name: "Unread" })).toBeVisible();
  await button(other, "Chat actions").click();
  await other.getByRole("menuitem", { name: "Mark as read" }).click();
  await expect(list.getByRole("img", { name: "Unread" })).toHaveCount(0);
  await button(other, "Chat actions").click();
  await other.getByRole("menuitem", { name: "Mark as unread" }).click();
  await button(page, "Filter the chats").click();
  await page.getByRole("menuitem", { name: "Unread" }).click();
  await expect(list.getByRole("link")).toHaveText([/^Broken/]);

  await studio.api("sessions/send", { sessionKey, message: "[[reset]][[say Mended.]]" });
  await expect(replies(other).last()).toHaveText("Mended.");
  await expect(list).toContainText("No chat matches.");
});

test("chats are selected, tagged, archived and deleted together, and a job's are folded", async ({ page, studio }) => {
  await studio.start();
  const { job } = await studio.api("hermes-jobs", { name: "Digest", schedule: "0 0 1 1 *", prompt: "news" });
  await studio.api(`hermes-jobs/${job.id}?action=run`, {});
  await expect.poll(async () => (await studio.api("session-history")).sessions[0]?.status).toBe("idle");
  for (const label of ["Dates", "Cherries", "Berries", "Apples"]) await studio.api("sessions", { label });
  await page.goto(`${studio.url}/session-history`);
  const list = sessions(page);
  const chat = (name: string) => list.getByRole("link", { name: new RegExp(`^${name}`) });
  const bar = page.getByRole("group", { name: "Selected chats" });

  await expect(list.getByRole("link")).toHaveCount(5);
  await expect(list.getByRole("link", { name: "Open Digest" })).toHaveAttribute("href", new RegExp(job.id));
  await list.getByRole("button", { name: /^Digest/ }).click();
  await expect(list.getByRole("link")).toHaveCount(6);
  await expectAccessible(page);

  await page.goto(`${studio.url}/chat/new`);
  await chat("Apples").click({ modifiers: ["Control"] });
  await chat("Cherries").click({ modifiers: ["Shift"] });
  await expect(bar).toContainText("3 selected");
  await page.keyboard.press("Shift+ArrowUp");
  await expect(bar).toContainText("2 selected");
  await expectAccessible(page);
  await button(bar, "Tags").click();
  await page.getByRole("textbox", { name: "Find or add a tag" }).fill("fruit");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("checkbox", { name: "fruit" })).toBeChecked();
  await button(page.getByRole("dialog"), "Close").click();
  await button(bar, "Archive").click();
  await expect(chat("Apples")).toHaveCount(0);
  await button(page, "Undo").click();

  await chat("Apples").click();
  await page.getByRole("link", { name: "#fruit" }).click();
  await expect(sessions(page).getByRole("link")).toHaveText([/#fruit/, /#fruit/]);
  await chat("Apples").press("Control+a");
  await button(bar, "More for the selected chats").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button(page.getByRole("dialog", { name: "Delete 2 chats?" }), "Delete").click();
  await expect(list).toContainText("No chat matches.");
  await button(page, "Undo").click();
  await expect(list.getByRole("link")).toHaveCount(2);
});

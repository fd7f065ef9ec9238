import { randomUUID } from "node:crypto";
import {
  button,
  composer,
  expect,
  expectAccessible,
  promptsWith,
  replies,
  say,
  sessions,
  test,
} from "../support/studio";

test("editing and regenerating stay in one chat, whose versions switch in place", async ({ page, studio }) => {
  const marker = randomUUID();
  await page.goto(`${await studio.start()}/chat`);
  await say(page, `[[say ${"Long.\n\n".repeat(40)}]]`);
  await expect(button(page, "Regenerate")).toHaveCount(1);
  await say(page, `[[say ${"Tea.\n\n".repeat(6)}]]`);
  await expect(button(page, "Regenerate")).toHaveCount(2);
  await composer(page).fill("my draft");
  const [first, last] = [page.getByRole("article").first(), page.getByRole("article").last()];

  await button(last, "Turn actions").click();
  await page.getByRole("menuitem", { name: "Edit and resend" }).click();
  await expect(page.getByLabel("New text")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(button(last, "Edit and resend")).toBeFocused();
  await page.keyboard.press("Enter");
  await page.getByLabel("New text").fill(`coffee ${marker}`);
  await page.reload();
  await expect(page.getByLabel("New text")).toHaveValue(`coffee ${marker}`);
  await expectAccessible(page);
  const firstElement = await first.elementHandle();
  await page.getByLabel("New text").press("Enter");
  await expect(replies(page).last()).toHaveText(`echo: coffee ${marker}`);
  await expect(last.getByRole("group", { name: "Version 2 of 2" })).toBeVisible();

  await button(last, "Retry with another model").click();
  await expect(page.getByRole("listbox").getByRole("option").first()).toContainText(
    /(free|per 1M|price unknown) · .*window/,
  );
  await page.getByRole("option", { name: /^scripted-alt/ }).click();
  await expect(last.getByRole("group", { name: "Version 3 of 3" })).toBeVisible();
  await expect.poll(() => promptsWith(marker).map(({ model }) => model)).toEqual(["scripted", "scripted-alt"]);
  await button(last, "Regenerate").click();
  await expect(last).toContainText("4/4");
  await expect(button(last, "Regenerate")).toBeVisible();

  const top = async () => Math.round((await button(last, "Previous version").boundingBox())?.y ?? 0);
  const before = await top();
  await button(last, "Previous version").focus();
  for (const position of ["3/4", "2/4", "1/4"]) {
    await page.keyboard.press("Enter");
    await expect(last).toContainText(position);
    expect(await top()).toBe(before);
  }
  await expect(replies(page).last()).toContainText("Tea.");
  expect(await firstElement?.evaluate((turn) => turn.isConnected), "the earlier turn never left the page").toBe(true);
  await expect(composer(page)).toHaveValue("my draft");
  await expect(page.getByText(/Forked from|has forks/)).toHaveCount(0);
  await expect(sessions(page).getByRole("link")).toHaveAttribute("aria-current", "page");
  expect(page.url()).toContain((await studio.api("sessions")).sessions[0].key);
  await expectAccessible(page);

  await button(last, "Compare with the next version").click();
  await expect(replies(page)).toHaveText([/Long/, /Tea/, /Long/, /coffee/]);
  await page.goBack();
  await button(last, "Turn actions").click();
  await page.getByRole("menuitem", { name: "Run again in a separate chat" }).click();
  await expect(page.getByText("Forked from")).toBeVisible();
  await expect(sessions(page).getByRole("link")).toHaveCount(2);
});

test("the model writes a title once that is turned on, and the meter moves during a turn", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/settings/chats`);
  await page.getByRole("checkbox", { name: "Let the model write titles" }).check();
  await expect.poll(async () => (await studio.api("chat-settings")).modelTitles).toBe(true);
  await page.goto(`${studio.url}/chat/new`);
  await say(page, "tides");
  await expect(page.getByText(/^Title written by the model · /)).toBeVisible();
  await expect(page.getByRole("article")).toHaveCount(1);
  await expect(page.getByRole("heading", { level: 1 })).not.toHaveText("tides");

  await say(page, '[[tool read_file {"path": "/nowhere"}]][[usage 50000 0 0 0]][[then]][[hang]]');
  await expect(page.getByRole("meter")).toHaveText("39.1%");
  await expect(page.getByRole("meter")).toHaveAttribute("aria-valuetext", /^The last model call used 50K/);
  await button(page, "Stop").click();
  await expect(page.getByText("Stopped", { exact: true })).toBeVisible();
});

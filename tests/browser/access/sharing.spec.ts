import type { Page } from "@playwright/test";
import { shell } from "../support/projects";
import { test } from "../support/signedInPeople";
import { button, composer, expect, expectAccessible, replies, say, sessions } from "../support/studio";

async function choose(page: Page, action: string) {
  await page.locator("header [aria-haspopup=menu]:visible").click();
  await page.getByRole("menuitem", { name: action }).click();
  return page.getByRole("dialog");
}

test("a chat is private until it is shared, and an admin's look is shown to its owner", async ({
  people: { owner, add },
}) => {
  const [mia, noor] = [await add("Mia", "member"), await add("Noor", "member")];
  await noor.open("/inbox");
  await mia.open("/chat/new");
  await say(mia.page, "[[say High water is at noon.]]");
  await expect(replies(mia.page)).toHaveText("High water is at noon.");
  await expect(sessions(noor.page).getByRole("link")).toHaveCount(0);

  const dialog = await choose(mia.page, "Share with people…");
  await dialog.getByLabel("Share with", { exact: true }).selectOption("Noor");
  await button(dialog, "Share").click();
  await sessions(noor.page).getByRole("link", { name: /Mia/ }).click();
  await expect(noor.page.getByText("You can only read this chat")).toBeVisible();
  await expect(composer(noor.page)).toHaveCount(0);
  await expectAccessible(mia.page);

  await dialog.getByLabel("Access of Noor").selectOption("Can take part");
  await say(noor.page, "[[say Low water is at six.]]");
  await expect(replies(noor.page).last()).toHaveText("Low water is at six.");
  await expect(noor.page.getByRole("article").first()).toContainText("Mia");
  await expect(noor.page.getByRole("article").last()).toContainText("Noor");
  await button(dialog, "Stop sharing with Noor").click();
  await expect(noor.page.getByText("It is not shared with you")).toBeVisible();
  await expect(noor.page.getByRole("article")).toHaveCount(0);
  await expect(sessions(noor.page).getByRole("link")).toHaveCount(0);
  await button(dialog, "Close").click();

  await owner.open("/private-chats");
  await owner.page.getByRole("combobox", { name: "Person" }).selectOption("Mia");
  await button(owner.page, "Open…").click();
  await owner.page.getByLabel("Reason").fill("A key may have leaked");
  await button(owner.page, "Open the chat").click();
  await expect(replies(owner.page)).toHaveCount(2);
  await expect(composer(owner.page)).toHaveCount(0);
  await expect(mia.page.getByText(/owner opened this chat as an admin.*A key may have leaked/)).toBeVisible();

  await mia.open("/audit?types=user.*,sharing.*");
  const trail = mia.page.getByRole("main").getByRole("list").first();
  await expect(trail).toContainText("Noor");
  for (const row of await trail.locator("> li > details > summary").all()) await row.click();
  await expect(trail.getByRole("status")).toHaveCount(0);

  await expect(trail).not.toContainText(noor.id);
});

test("someone who is alone shares a link, which shows its preview until it is revoked", async ({
  browser,
  people: { owner },
}) => {
  const { page } = owner;
  await owner.open("/chat/new");
  await say(page, `${shell("echo $((6 * 7))nautical")}[[then]][[say The **tide** is in.]]`);
  await expect(replies(page).last()).toHaveText("The tide is in.");
  const dialog = await choose(page, "Share a read-only link…");
  const preview = dialog.getByRole("region", { name: "What the link shows" });
  await dialog.getByLabel("Include tool arguments and output").check();
  await expect(preview).toContainText("42nautical");
  await dialog.getByLabel("Include tool arguments and output").uncheck();
  await button(dialog, "Create link").click();
  const link = await dialog.getByRole("textbox", { name: "Link" }).inputValue();
  await expectAccessible(page);

  const guest = await (await browser.newContext()).newPage();
  await guest.goto(link);
  await expect(replies(guest).last()).toHaveText("The tide is in.");
  await expect(guest.getByRole("article")).toHaveText(await preview.getByRole("article").textContent());
  await expect(guest.getByRole("main")).not.toContainText("42nautical");
  await expectAccessible(guest);

  await button(dialog, "Revoke").click();
  await button(page.getByRole("dialog", { name: "Revoke this link?" }), "Revoke").click();
  await expect(page.getByText("There are none.")).toBeVisible();
  await guest.reload();
  await expect(guest.getByText("This link no longer works")).toBeVisible();
  await guest.context().close();
});

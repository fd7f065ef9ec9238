import { button, composer, expect, expectAccessible, test } from "../support/studio";

test("a message is saved as a snippet, inserted with its variables, and changed in Settings", async ({
  page,
  studio,
}) => {
  await page.goto(`${await studio.start()}/chat`);
  await composer(page).fill("Review {{file}} for {{concern}}, only {{file}}");
  await button(page, "Save as a snippet").click();
  await page.getByRole("textbox", { name: "Name" }).fill("Code review");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Snippet saved")).toBeVisible();

  await composer(page).fill("/rev");
  await expect(page.getByRole("listbox").getByRole("option").first()).toHaveText(/^\/code-review.*Snippet$/);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("textbox", { name: "file" })).toBeFocused();
  await page.keyboard.type("main.rs\nleaks\n");
  await expect(composer(page)).toHaveValue("Review main.rs for leaks, only main.rs");
  await expect(composer(page)).toBeFocused();

  await page.goto(`${studio.url}/settings/chats`);
  await button(page, "Edit Code review").click();
  await page.getByRole("textbox", { name: "Text" }).fill("Review it all");
  await expectAccessible(page);
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await page.goto(`${studio.url}/chat/new`);
  await composer(page).fill("/code-rev");
  await page.getByRole("option", { name: /Snippet$/ }).click();
  await expect(composer(page)).toHaveValue("Review it all");

  await page.goto(`${studio.url}/settings/chats`);
  await button(page, "Delete Code review").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page.getByText("No snippets yet")).toBeVisible();
});

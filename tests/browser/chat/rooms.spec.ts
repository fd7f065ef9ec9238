import { button, composer, expect, expectAccessible, test } from "../support/studio";

test("several agents are chosen, mentioned from the message box, and answer under their names", async ({
  page,
  studio,
}) => {
  const dialog = page.getByRole("dialog");
  await page.goto(`${await studio.start()}/chat/new`);
  await page.getByRole("combobox", { name: "Agent", exact: true }).selectOption("Several agents…");
  await dialog.getByLabel("Roger").check();
  await expect(button(dialog, "Save")).toBeDisabled();
  await dialog.getByLabel("Sally").check();
  await button(dialog, "Save").click();

  await composer(page).pressSequentially("@sa");
  await expect(page.getByRole("option", { name: /@Sally/ })).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(composer(page)).toHaveValue("@Sally ");
  // The model's reply has the mention, and the message does not.
  await composer(page).pressSequentially("`[[say Over to @Roger]]`");
  await page.keyboard.press("Enter");

  const turns = page.getByRole("article");
  await expect(turns).toHaveText([/@Sally.*Sally.*Over to @Roger/, /^\S+ Roger\s*mentioned by Sally.*echo:/]);
  await expectAccessible(page);
  await button(page, "Change…").click();
  await button(dialog, "Back to one agent").click();
  await expect(page.getByRole("combobox", { name: "Agent", exact: true })).toBeVisible();
});

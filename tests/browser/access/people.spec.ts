import { apiAs, PASSWORD, sidebar, signIn, test } from "../support/people";
import { button, composer, expect, expectAccessible } from "../support/studio";

async function choose(page, name: string, action: string) {
  await button(page, `Actions for ${name}`).click();
  await page.getByRole("menuitem", { name: action }).click();
}

test("an invited member chooses a password, is given another role, and is disabled", async ({
  page,
  studio,
  otherBrowser,
}) => {
  await page.goto(`${await studio.start({ HERMES_PASSWORD: PASSWORD, STUDIO_BASE_PATH: "/hermes" })}/settings/people`);
  await signIn(page);
  await expect(page.getByText("Only you use this Studio")).toBeVisible();
  await expect(button(sidebar(page), "Sign out")).toHaveCount(0);
  await button(page, "Invite someone").click();
  await page.getByRole("dialog").getByLabel("Name").fill("Ada");
  await button(page, "Make the link").click();
  const link = await page.getByRole("dialog").locator("code").innerText();
  await button(page, "Close").click();
  const row = page.getByRole("list", { name: "People" }).getByRole("listitem").filter({ hasText: "Ada" });
  await expect(row).toContainText("Link not used yet");
  await expectAccessible(page);

  const ada = await otherBrowser();
  await ada.goto(link);
  await expect(ada).toHaveURL(`${studio.url}/invitation`);
  await ada.reload();
  await expect(ada.getByLabel("Name")).toHaveValue("Ada");
  await ada.getByLabel("New password", { exact: true }).fill(PASSWORD);
  await ada.getByLabel("Repeat the new password").fill(PASSWORD);
  await ada.keyboard.press("Enter");
  await expect(sidebar(ada).getByRole("link", { name: "Ada Member" })).toBeVisible();
  await expect(row).not.toContainText("Link not used yet");

  await choose(page, "Ada", "Change name or role");
  await page.getByRole("dialog").getByLabel("Role").selectOption("Viewer");
  await button(page, "Save").click();
  await expect(sidebar(ada).getByRole("link", { name: "Ada Viewer" })).toBeVisible();

  await choose(page, "owner", "Disable");
  await button(page, "Disable").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("owner");
  await button(page, "Cancel").click();

  await choose(page, "Ada", "Disable");
  await button(page, "Disable").click();
  await expect(ada.getByPlaceholder("Name")).toBeVisible();
  await choose(page, "Ada", "Enable");
  await expect(row).not.toContainText("Disabled");
  await signIn(ada, "Ada");

  await ada.goto(link);
  await expect(ada.getByRole("alert")).toContainText("This link has been used");
  await choose(page, "Ada", "Link to reset the password");
  await ada.goto(await page.getByRole("dialog").locator("code").innerText());
  await expect(ada.getByLabel("Name")).toHaveValue("Ada");
});

test("nothing of one person stays in a browser for the next", async ({ page, context, studio }) => {
  const stored = () => page.evaluate(() => JSON.stringify(localStorage));
  await page.goto(`${await studio.start({ HERMES_PASSWORD: PASSWORD })}/chat/new`);
  await signIn(page);
  await apiAs(page, studio.url, "users", { name: "Ada", role: "member", password: PASSWORD });
  await apiAs(page, studio.url, "sessions/send", { message: "the owner's plans" });
  await composer(page).fill("the owner's draft");
  const second = await context.newPage();
  await second.goto(`${studio.url}/inbox`);
  await expect(sidebar(second).getByText("the owner's plans").first()).toBeVisible();

  // Ada signs in over the owner's login, which stays valid and keeps its stream.
  await apiAs(second, studio.url, "auth", { name: "Ada", password: PASSWORD });
  await second.reload();
  for (const window of [page, second]) {
    await expect(sidebar(window).getByRole("link", { name: "Ada Member" })).toBeVisible();
    await expect(window.getByText("the owner's")).toHaveCount(0);
  }
  expect(await stored()).not.toContain("owner");
  await apiAs(page, studio.url, "sessions/send", { message: "Ada's plans" });
  await expect(sidebar(page).getByText("Ada's plans").first()).toBeVisible();

  await page.goto(`${studio.url}/chat/new`);
  await composer(page).fill("Ada's draft");
  await button(sidebar(second), "Sign out").click();
  await button(second.getByRole("dialog", { name: "Sign out and delete your drafts?" }), "Sign out").click();
  await expect(page).toHaveURL(`${studio.url}/`);
  await expect(page.getByPlaceholder("Name")).toBeVisible();
  expect(await stored()).not.toContain("Ada");
});

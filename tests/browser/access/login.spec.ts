import { execFileSync } from "node:child_process";
import { BINARY, expect, expectAccessible, test } from "../support/studio";

test("a sign-in link lets one browser in, and another is told how to get its own", async ({ page, studio }) => {
  const url = await studio.start({ STUDIO_AUTH: "" });
  const token = (...flags) =>
    execFileSync(BINARY, ["token", ...flags], { env: { STUDIO_DATA_DIR: studio.folder }, encoding: "utf8" });
  const link = token("--link").trim();
  await page.goto(link);
  await expect(page.getByRole("main").getByText("Nothing needs you")).toBeVisible();
  expect(page.url()).not.toContain("token");
  await expect(page.getByText("No password")).toHaveCount(0);

  await page.goto(`${url}/settings`);
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByText("hermes-studio token --link")).toBeVisible();
  await page.goto(link);
  await expect(page.getByRole("alert")).toHaveText("That link has been used, or is more than a day old.");
  await expectAccessible(page);
  await page.getByPlaceholder("Token").fill(` ${token().trim()} `);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("main").getByText("Nothing needs you")).toBeVisible();
});

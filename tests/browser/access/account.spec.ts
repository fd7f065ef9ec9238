import { PASSWORD, section, sidebar, signIn, test } from "../support/people";
import { button, expect, expectAccessible } from "../support/studio";

test("a passkey signs in until it is removed", async ({ page, context, studio }) => {
  // Passkeys do not work at a numeric address.
  const url = (await studio.start({ HERMES_PASSWORD: PASSWORD })).replace("127.0.0.1", "localhost");
  const chromium = await context.newCDPSession(page);
  await chromium.send("WebAuthn.enable");
  await chromium.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      protocol: "ctap2",
      transport: "internal",
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
  await page.goto(`${url}/settings/account`);
  await expect(page.getByPlaceholder("Password")).toBeVisible();
  await expect(page.getByPlaceholder("Name")).toHaveCount(0);
  await signIn(page);

  await button(page, "Add a passkey").click();
  await page.getByRole("dialog").getByLabel("Name").fill("Laptop");
  await button(page, "Continue").click();
  await expect(section(page, "Passkeys").getByText("Laptop")).toBeVisible();
  await button(page, "Add a passkey").click();
  await button(page, "Continue").click();
  await expect(page.getByRole("alert")).toHaveText("This device already has a passkey for your account.");
  await button(page, "Cancel").click();

  await button(page, "Sign out").click();
  await button(page, "Sign in with a passkey").click();
  await expect(section(page, "Devices").getByText("with a passkey")).toBeVisible();

  await button(page, "Remove Laptop").click();
  await button(page, "Remove").click();
  await expect(page.getByText("You have no passkey yet.")).toBeVisible();
  await button(page, "Sign out").click();
  await button(page, "Sign in with a passkey").click();
  await expect(page.getByRole("alert")).toContainText("passkey");
  await expect(sidebar(page)).toHaveCount(0);
});

test("a token is shown once, keeps to its scopes, shows its last use and can be revoked", async ({ page, studio }) => {
  await page.goto(`${await studio.start({ HERMES_PASSWORD: PASSWORD })}/settings/account`);
  await signIn(page);
  await button(page, "New token").click();
  await page.getByRole("dialog").getByLabel("Name").fill("Nightly report");
  await page.getByLabel(/^tasks:/).check();
  await expectAccessible(page);
  await button(page, "Make the token").click();
  const token = await page.getByRole("dialog").locator("code").innerText();
  await button(page, "Close").click();
  await expect(section(page, "API tokens")).toContainText("read, tasks · Never used · Expires");

  const statusOf = async (path: string) =>
    (await fetch(`${studio.url}/api/${path}`, { headers: { authorization: `Bearer ${token}` } })).status;
  expect([await statusOf("sessions"), await statusOf("tokens")]).toEqual([200, 403]);
  await page.reload();
  await expect(section(page, "API tokens")).toContainText("Last used");
  await expect(page.getByText(token)).toHaveCount(0);
  await expectAccessible(page);

  await button(page, "Revoke Nightly report").click();
  await button(page, "Revoke").click();
  await expect(page.getByText("You have no token yet.")).toBeVisible();
  expect(await statusOf("sessions")).toBe(401);
});

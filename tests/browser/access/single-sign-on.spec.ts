import { IdentityProvider } from "../support/identityProvider";
import { apiAs, test as base, PASSWORD, section, sidebar, signIn } from "../support/people";
import { button, expect } from "../support/studio";

const test = base.extend<{ provider: IdentityProvider }>({
  provider: async ({ studio }, use) => {
    const provider = new IdentityProvider();
    const roles = { HERMES_PASSWORD: PASSWORD, STUDIO_OIDC_ROLES: "ops=admin,staff=member" };
    provider.admit(await studio.start({ ...(await provider.listen()), ...roles }));
    await use(provider);
    provider.close();
  },
});

const ADA = { sub: "1", name: "Ada", email: "ada@example.test", groups: ["staff"] };

test("the provider's groups give the role, and its subject alone names the account", async ({
  page,
  studio,
  provider,
}) => {
  const signInAs = async (account) => {
    provider.account = account;
    await page.context().clearCookies();
    await page.goto(`${studio.url}/settings/account`);
    await button(page, "Sign in with Acme").click();
  };
  const expectSignedIn = async (nameAndRole: string) => {
    await expect(sidebar(page).getByRole("link", { name: nameAndRole, exact: true })).toBeVisible();
    return (await apiAs(page, studio.url, "me")).user.id;
  };

  const authorization = page.waitForRequest(/\/auth\?/);
  await signInAs(ADA);
  expect(new URL((await authorization).url()).searchParams.get("code_challenge_method")).toBe("S256");
  const ada = await expectSignedIn("Ada Member");
  await expect(section(page, "Linked accounts").getByText("Acme: Ada")).toBeVisible();

  await signInAs({ ...ADA, groups: ["staff", "ops"] });
  expect(await expectSignedIn("Ada Admin")).toBe(ada);

  await signInAs({ ...ADA, sub: "2" });
  expect(await expectSignedIn("Ada 2 Member")).not.toBe(ada);

  await signInAs({ ...ADA, sub: "3", groups: ["guests"] });
  await expect(page.getByRole("alert")).toContainText("group");
  expect(page.url()).toBe(`${studio.url}/sign-in/callback`);
  expect((await apiAs(page, studio.url, "auth-check")).authenticated).toBe(false);

  await signInAs({ ...ADA, groups: ["guests"] });
  await expect(page.getByRole("alert")).toContainText("group");
  await signInAs(ADA);
  await expect(page.getByRole("alert")).toContainText("disabled");

  await signInAs(undefined);
  await expect(page.getByRole("alert")).toHaveText("The provider did not sign you in: The account is locked");
});

test("the owner links the provider's account, and stays the owner when signing in there", async ({
  page,
  studio,
  provider,
}) => {
  provider.account = ADA;
  await page.goto(`${studio.url}/settings/account`);
  await signIn(page);
  await button(page, "Link Acme").click();
  await expect(section(page, "Linked accounts").getByText("Acme: Ada")).toBeVisible();
  await button(page, "Sign out").click();
  await button(page, "Sign in with Acme").click();
  await expect(section(page, "Devices").getByText("by single sign-on")).toBeVisible();
  expect((await apiAs(page, studio.url, "me")).user).toMatchObject({ id: "owner", role: "owner" });
  await expect(section(page, "Devices").getByRole("button", { name: /^Revoke/ })).toHaveCount(0);
});

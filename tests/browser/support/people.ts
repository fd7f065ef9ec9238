// Signing in, and browsers of their own for other people.

import type { BrowserContext, Page } from "@playwright/test";
import { test as base, button, expect } from "./studio";

export const PASSWORD = "correct horse";

export const sidebar = (page: Page) => page.getByRole("complementary", { name: "Sidebar" });
export const section = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

/** Without a name, it is the first owner who signs in. */
export async function signIn(page: Page, name?: string) {
  if (name) await page.getByPlaceholder("Name").fill(name);
  await page.getByPlaceholder("Password").fill(PASSWORD);
  await button(page, "Sign in").click();
  await expect(sidebar(page)).toBeVisible();
}

/** Calls the API with the page's login. */
export async function apiAs(page: Page, url: string, path: string, data?: object) {
  const response = await page.request.fetch(`${url}/api/${path}`, { method: data ? "POST" : "GET", data });
  expect(response.ok(), await response.text()).toBe(true);
  return response.json();
}

export const test = base.extend<{ otherBrowser: (options?: object) => Promise<Page> }>({
  otherBrowser: async ({ browser }, use) => {
    const contexts: BrowserContext[] = [];
    const errors: string[] = [];
    await use(async (options) => {
      const context = await browser.newContext(options);
      context.on("weberror", (error) => errors.push(String(error.error())));
      contexts.push(context);
      return context.newPage();
    });
    for (const context of contexts) await context.close();
    expect(errors).toEqual([]);
  },
});

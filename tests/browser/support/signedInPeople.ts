// A fixture that signs the owner in, and gives each further person a browser of their own.

import type { BrowserContext, Page } from "@playwright/test";
import { test as base } from "./projects";
import { expect } from "./studio";

const PASSWORD = "high water at noon";

export interface Person {
  id: string;
  page: Page;
  /** Goes to an address of Studio. */
  open: (path: string) => Promise<unknown>;
  api: (path: string, body?: object, method?: string) => Promise<ReturnType<typeof JSON.parse>>;
}

interface People {
  owner: Person;
  add: (name: string, role: string) => Promise<Person>;
}

/** The test fails if Studio refuses or fails a request of anybody's pages. */
export const test = base.extend<{ people: People }>({
  people: async ({ browser, page, studio, root: _ }, use) => {
    await studio.kill();
    const url = await studio.start({ STUDIO_AUTH: "", HERMES_PASSWORD: PASSWORD });
    const problems: string[] = [];
    const contexts: BrowserContext[] = [];

    const signIn = async (id: string, name: string, page: Page): Promise<Person> => {
      const api = async (path: string, data?: object, method = data ? "POST" : "GET") => {
        const response = await page.request.fetch(`${url}/api/${path}`, { method, data });
        expect(response.ok(), `${path}: ${await response.text()}`).toBe(true);
        return response.json();
      };
      await api("auth", { name, password: PASSWORD });
      page.on("pageerror", (error) => problems.push(`${name}: ${error}`));
      page.on("response", (reply) => {
        const status = reply.status();
        if (status === 401 || status === 403 || status >= 500) problems.push(`${name}: ${status} for ${reply.url()}`);
      });
      return { id, page, api, open: (path) => page.goto(url + path) };
    };

    const owner = await signIn("owner", "owner", page);
    const add = async (name: string, role: string) => {
      const { user } = await owner.api("users", { name, role, password: PASSWORD });
      const context = await browser.newContext();
      contexts.push(context);
      return signIn(user.id, name, await context.newPage());
    };
    await use({ owner, add });
    for (const context of contexts) await context.close();
    expect(problems).toEqual([]);
  },
});

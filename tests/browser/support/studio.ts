// The test fixture, which starts the real binary beside the real Hermes, and common user actions.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

export { expect };

export const BINARY =
  process.env.STUDIO_BIN ?? fileURLToPath(new URL("../../../target/debug/hermes-studio", import.meta.url));

export function service(variable: string) {
  const value = process.env[variable];
  if (!value) throw new Error(`${variable} is not set. Run: scripts/with-services npm --prefix tests/browser test`);
  return value;
}

export function rig(name: string, variable = "TEST_RIG_DIR") {
  const lines = readFileSync(join(service(variable), "env"), "utf8").split("\n");
  return lines.find((line) => line.startsWith(`${name}=`))?.slice(name.length + 1) ?? "";
}

/** A setting of the rig whose gateway lacks Studio's plugin. */
export const plainRig = (name: string) => rig(name, "TEST_PLAIN_RIG_DIR");

/** A new folder in the agent's workspace, and the directive that makes the model ask to remove it. */
export function folderToRemove() {
  const folder = join(rig("WORKSPACE"), randomUUID().slice(0, 8));
  mkdirSync(folder);
  return { folder, remove: `[[tool terminal {"command": "rm -rf ${folder}"}]]` };
}

/** The model's requests that end in a user's message with `marker`: one for each time a prompt was run. */
export function promptsWith(marker: string) {
  const calls = readFileSync(rig("MODEL_LOG"), "utf8").split("\n");
  const bodies = calls.filter((line) => line.includes(marker)).map((line) => JSON.parse(line).body);
  return bodies.filter(
    ({ messages }) => messages.at(-1).role === "user" && JSON.stringify(messages.at(-1)).includes(marker),
  );
}

export const tokens = (count: number) => Array.from({ length: count }, (_, index) => `t${index + 1}`).join(" ");
export const composer = (page: Page) => page.getByRole("textbox", { name: "Message", exact: true });
export const replies = (page: Page) => page.getByRole("article").locator(".markdown");
/** The list of "All chats" if that is open, and otherwise the sidebar's. */
export const sessions = (page: Page) => page.getByRole("navigation", { name: /^(Recent|All) chats$/ }).last();
export const card = (page: Page) => page.getByRole("region", { name: /asks to run this$/ });

export async function say(page: Page, message: string) {
  await composer(page).fill(message);
  await composer(page).press("Enter");
}

export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });

/** Goes to a place from the sidebar, and then to one of its parts. */
export async function goTo(page: Page, place: string, part?: string) {
  await page
    .getByRole("navigation", { name: "Navigation" })
    .getByRole("link", { name: new RegExp(`^${place}\\b`) })
    .click();
  if (!part) return;
  await page
    .getByRole("navigation", { name: `Parts of ${place}` })
    .getByRole("link", { name: part })
    .click();
}

/** Types at the end of the open file. */
export async function append(page: Page, text: string) {
  await page.locator(".view-lines").click();
  await page.keyboard.press("Control+End");
  await page.keyboard.type(text);
}

/** A draft's files reach IndexedDB a moment after they are shown. Until then the browser asks before a reload. */
export async function expectSafeToReload(page: Page) {
  const wouldAsk = () => !dispatchEvent(new Event("beforeunload", { cancelable: true }));
  await expect.poll(() => page.evaluate(wouldAsk)).toBe(false);
}

export async function violations(page: Page) {
  const found = await new AxeBuilder({ page }).withTags(["wcag2a", "wcag2aa", "wcag21aa"]).analyze();
  return found.violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html).join(" ")}`);
}

export async function expectAccessible(page: Page) {
  expect(await violations(page)).toEqual([]);
}

const psql = (sql: string) =>
  execFileSync("psql", ["-X", "-q", "-c", sql, service("TEST_DATABASE_URL")], { stdio: "pipe" });

class Studio {
  url = "";
  readonly folder = mkdtempSync(join(tmpdir(), "studio-"));
  private settings: Record<string, string> = {
    PORT: "0",
    STUDIO_AUTH: "none",
    // The shared gateway holds the other tests' sessions, which must not be imported.
    STUDIO_IMPORT_CONVERSATIONS: "off",
    STUDIO_DATA_DIR: this.folder,
    STUDIO_LOCAL_SERVERS: rig("MODEL_URL"),
    HERMES_HOME: rig("HERMES_HOME"),
  };
  private process?: ChildProcess;
  schema?: string;

  /** Creates a Postgres schema for this test, and returns the setting that uses it. */
  onPostgres() {
    const server = service("TEST_DATABASE_URL");
    this.schema = `test_${randomUUID().slice(0, 8)}`;
    psql(`CREATE SCHEMA ${this.schema}`);
    return { DATABASE_URL: `${server}${server.includes("?") ? "&" : "?"}options[search_path]=${this.schema}` };
  }

  /** Starts Studio with a Hermes home of its own that holds these files. Chats go straight to the scripted model. */
  startAtHome(files: Record<string, string> = {}, settings: Record<string, string> = {}) {
    mkdirSync(join(this.folder, "home"));
    for (const [path, text] of Object.entries(files)) this.write(path, text);
    return this.start({
      HOME: this.folder,
      PATH: "/usr/bin:/bin",
      HERMES_HOME: join(this.folder, "home"),
      HERMES_API_URL: rig("MODEL_URL"),
      ...settings,
    });
  }

  write(path: string, text: string) {
    mkdirSync(dirname(join(this.folder, "home", path)), { recursive: true });
    writeFileSync(join(this.folder, "home", path), text);
  }

  /** Undefined if there is no such file. */
  read(path: string) {
    const file = join(this.folder, "home", path);
    return existsSync(file) ? readFileSync(file, "utf8") : undefined;
  }

  /** A restart keeps the same address and settings. */
  async start(settings: Record<string, string> = {}) {
    Object.assign(this.settings, settings);
    const server = spawn(BINARY, {
      env: { ...this.settings, RUST_LOG: "error" },
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.process = server;
    const [greeting] = await once(createInterface(server.stdout), "line");
    this.url = greeting.split(" ").at(-1);
    this.settings.PORT = new URL(this.url).port;
    return this.url;
  }

  async kill() {
    if (this.process?.kill("SIGKILL")) await once(this.process, "exit");
    this.process = undefined;
  }

  async api(path: string, body?: object, method = body ? "POST" : "GET") {
    const headers = { "content-type": "application/json" };
    const response = await fetch(`${this.url}/api/${path}`, { method, headers, body: JSON.stringify(body) });
    expect(response.ok).toBe(true);
    return response.json();
  }
}

export const test = base.extend<{ studio: Studio }>({
  studio: async ({ context }, use) => {
    const studio = new Studio();
    const problems = [] as string[];
    context.on("weberror", (error) => problems.push(String(error.error())));
    context.on("console", (message) => {
      if (/Content Security Policy/.test(message.text())) problems.push(message.text());
    });
    context.on("request", (request) => {
      if (!/^(blob:)?http:\/\/(127.0.0.1|localhost):/.test(request.url())) problems.push(request.url());
    });
    await use(studio);
    await studio.kill();
    if (studio.schema) psql(`DROP SCHEMA ${studio.schema} CASCADE`);
    // A terminal's shell writes its history there as it ends.
    rmSync(studio.folder, { recursive: true, maxRetries: 10 });
    expect(problems, "script errors, policy violations and outside requests").toEqual([]);
  },
});

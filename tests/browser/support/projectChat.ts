// A chat in a project of its own, for tests of what turns do to files.

import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Page } from "@playwright/test";
import { test as base, button, expect, say } from "./studio";

export const shell = (command: string) => `[[tool terminal ${JSON.stringify({ command })}]]`;
export const pane = (page: Page) => page.getByRole("complementary", { name: "Changes and files" });

/** Sends a message, and waits for its turn to end. */
export async function runTurn(page: Page, message: string) {
  const ended = button(page, "Regenerate");
  const before = await ended.count();
  await say(page, message);
  await expect(ended).toHaveCount(before + 1);
}

interface ProjectChat {
  folder: string;
  write: (path: string, content: string | Buffer) => void;
  /** Undefined if there is no such file. */
  read: (path: string) => string | undefined;
  /** Makes the project and a chat in it, opens that chat, and returns its key. */
  open: (settings?: Record<string, string>) => Promise<string>;
}

export const test = base.extend<{ chat: ProjectChat }>({
  chat: async ({ page, studio }, use) => {
    const folder = mkdtempSync(join(tmpdir(), "project-"));
    await use({
      folder,
      write: (path, content) => {
        mkdirSync(dirname(join(folder, path)), { recursive: true });
        writeFileSync(join(folder, path), content);
      },
      read: (path) => (existsSync(join(folder, path)) ? readFileSync(join(folder, path), "utf8") : undefined),
      open: async (settings) => {
        const url = await studio.start(settings);
        const { project } = await studio.api("projects", { name: "Tides", path: folder });
        const { sessionKey } = await studio.api("sessions", { projectId: project.id });
        await page.goto(`${url}/chat/${sessionKey}`);
        return sessionKey;
      },
    });
    rmSync(folder, { recursive: true });
  },
});

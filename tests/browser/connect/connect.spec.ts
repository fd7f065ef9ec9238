import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BINARY, button, expect, expectAccessible, rig, test } from "../support/studio";

test("Studio's own MCP snippet is pasted into Hermes's servers, tested and saved", async ({ page, studio }) => {
  const hermes = dirname(dirname(rig("HERMES_PYTHON")));
  const url = await studio.startAtHome({}, { HERMES_AGENT_PATH: hermes, STUDIO_BASE_PATH: "/studio" });
  await page.goto(`${url}/settings/account`);
  const snippets = page.getByRole("region", { name: "Connect a program" });
  await expect(snippets.locator("pre")).toContainText(`export STUDIO_URL=${url}\ngit diff`);
  await snippets.getByRole("radio", { name: "MCP by address" }).check();
  const snippet = await snippets.locator("pre").innerText();
  await expectAccessible(page);

  await page.getByRole("link", { name: "MCP servers" }).click();
  const paste = async (text: string) => {
    await page.getByRole("textbox", { name: /README/ }).fill(text);
    await button(page, "Add to the list").click();
  };
  await button(page, "Paste JSON").click();
  await paste('{"mcpServers": {');
  await expect(page.getByRole("dialog")).toContainText("not JSON");
  await paste(snippet);
  await button(page, "Test hermes-studio").click();

  await button(page, "Paste JSON").click();
  await paste(snippet);
  await expect(page.getByRole("dialog")).toContainText("There is a server named hermes-studio already");
  await paste('"notes": {"command": "no-such-program", "env": {"KEY": "<YOUR_KEY>"}, "autoApprove": []}');
  await expect(page.getByText("Edit the server to fill in: notes.KEY")).toContainText("Left out: notes.autoApprove");
  await button(page, "Test notes").click();
  await expect(page.getByText("search_chats")).toBeVisible({ timeout: 60_000 });
  await expect(page.getByText(/could not connect.*no-such-program/)).toBeVisible({ timeout: 60_000 });
  await expectAccessible(page);

  await button(page, "Save").click();
  await expect.poll(() => studio.read("config.yaml")).toContain(`${url}/mcp`);
});

test("`open` signs the browser in and shows the screen", async ({ page, studio }) => {
  const url = await studio.start({ STUDIO_AUTH: "token" });
  const browser = join(studio.folder, "browser");
  writeFileSync(browser, '#!/bin/sh\nprintf %s "$1" > "$0.link"\n');
  chmodSync(browser, 0o755);
  execFileSync(BINARY, ["open", "jobs"], { env: { STUDIO_DATA_DIR: studio.folder, BROWSER: browser } });
  await page.goto(readFileSync(`${browser}.link`, "utf8"));
  await expect(page).toHaveURL(`${url}/jobs`);
  await expect(page.getByRole("navigation", { name: "Navigation" })).toBeVisible();

  execFileSync(BINARY, ["open"], { env: { STUDIO_DATA_DIR: studio.folder, BROWSER: browser } });
  const elsewhere = `${readFileSync(`${browser}.link`, "utf8")}/example.com`;
  expect((await fetch(elsewhere, { redirect: "manual" })).headers.get("location")).toBe("/");
});

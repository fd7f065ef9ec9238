import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  button,
  card,
  composer,
  expect,
  expectAccessible,
  folderToRemove,
  replies,
  rig,
  say,
  test,
} from "../support/studio";

const FAKE = fileURLToPath(new URL("../../rig/fake_acp_agent.py", import.meta.url));

test("an agent on the PATH is added in Settings, and its modes, commands, plan and edits are in the chat", async ({
  page,
  studio,
}) => {
  const home = join(studio.folder, "home");
  // The sandbox hides Studio's own folder, so the agent works and keeps its state in another.
  const { folder: site } = folderToRemove();
  const program = `#!/bin/sh\nexec ${rig("HERMES_PYTHON")} ${FAKE} ${site}/fake\n`;
  const config = `# Mine\nworkspaces:\n  - {id: site, path: ${site}}\n`;
  const url = await studio.startAtHome(
    { "bin/codex-acp": program, "studio.yaml": config },
    { PATH: `${home}/bin`, STUDIO_CONFIG: `${home}/studio.yaml` },
  );
  chmodSync(`${home}/bin/codex-acp`, 0o755);
  await page.goto(`${url}/settings/agents`);
  await button(page, "Add codex").click();
  await expect(page.getByText("Running", { exact: true })).toBeVisible();
  expect(studio.read("studio.yaml")).toContain(config);
  studio.write("studio.yaml", "agents:\n  - id: codex\n");
  await expect(page.getByText("line 2: agents.0")).toBeVisible();
  await expectAccessible(page);

  await page.goto(`${url}/chat/new`);
  await page.getByRole("button", { name: /^Model:/ }).click();
  await page.getByRole("combobox", { name: "Backend" }).selectOption("acp:codex");
  await page.keyboard.press("Escape");
  await page.getByRole("combobox", { name: "Workspace" }).selectOption("site");
  await page.getByRole("combobox", { name: "Agent's own mode" }).selectOption("plan");
  await say(page, "work");
  await expect(page.getByRole("list", { name: "Plan" })).toContainText("Mend the typoUnder way");
  await page.getByText("Edit notes.txt").first().click();
  await expect(page.getByText("+the tide")).toBeVisible();
  expect((await studio.api("sessions")).sessions[0]).toMatchObject({ workspace: "site", agentMode: "plan" });
  await expectAccessible(page);

  await composer(page).fill("/codex");
  await page.getByRole("option", { name: /codex:log-out/ }).click();
  await composer(page).press("Enter");
  await expect(replies(page).last()).toHaveText("Heard /log-out");
  await say(page, "ask");
  await button(card(page), "Deny").click();
  await expect(replies(page).last()).toHaveText("You chose reject_once.");
});

test("a confined agent's command is run outside the sandbox, after it has been shown whole", async ({
  page,
  studio,
}) => {
  const home = join(studio.folder, "home");
  const { folder: site } = folderToRemove();
  const url = await studio.startAtHome(
    {
      "bin/codex-acp": `#!/bin/sh\nexec ${rig("HERMES_PYTHON")} ${FAKE} ${site}/fake\n`,
      "studio.yaml": `workspaces:\n  - {id: site, path: ${site}}\n`,
    },
    { PATH: `${home}/bin:/usr/bin:/bin`, STUDIO_CONFIG: `${home}/studio.yaml` },
  );
  chmodSync(`${home}/bin/codex-acp`, 0o755);
  await page.goto(`${url}/settings/agents`);
  await button(page, "Add codex").click();
  await expect(page.getByText("Running", { exact: true })).toBeVisible();
  const settings = { backendOverride: "acp:codex", workspace: "site", mode: "workspace" };
  const { sessionKey } = await studio.api("sessions", settings);
  await page.goto(`${url}/chat/${sessionKey}`);
  await say(page, "shell touch made && echo done # \u202e");

  await button(page, "Run outside the sandbox").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText(/unconfined.*touch made && echo done # ⟨U\+202E⟩/);
  await expectAccessible(page);
  expect(existsSync(`${site}/made`)).toBe(false);
  await button(dialog, "Run it unconfined").click();
  await expect(page.getByRole("article").last()).toContainText(/It printed.*done.*exit code 0/s);
  expect(existsSync(`${site}/made`)).toBe(true);

  await studio.api("sessions", { sessionKey, mode: "full" }, "PATCH");
  await expect(button(page, "Run outside the sandbox")).toHaveCount(0);
});

// The inbox, backends, preferences, and the app as a whole.

import { existsSync } from "node:fs";
import {
  card,
  composer,
  expect,
  expectAccessible,
  folderToRemove,
  goTo,
  replies,
  rig,
  say,
  test,
} from "../support/studio";

test("the inbox has every session's requests, with a badge and a notification, and rules answer for the user", async ({
  page,
  studio,
}) => {
  await page.addInitScript(() => {
    window.shown = [];
    window.Notification = class {
      static permission = "granted";
      close() {}
      constructor(title, { body }) {
        window.shown.push(`${title}: ${body}`);
      }
    };
  });
  await page.goto(`${await studio.start()}/`);
  await expect(page.getByRole("main").getByText("Nothing needs you")).toBeVisible();
  const asked = [folderToRemove(), folderToRemove()];
  for (const [place, { remove }] of asked.entries()) {
    await studio.api("sessions/send", { message: remove });
    await expect(card(page)).toHaveCount(place + 1);
  }
  await expect(page).toHaveTitle(/^\(2\) Inbox/);
  await expect(page.getByRole("link", { name: "Inbox 2" })).toBeVisible();
  await expect(page.getByRole("region", { name: "Running now" }).getByText("Needs approval")).toHaveCount(2);
  expect(await page.evaluate(() => window.shown)).toEqual(
    asked.map(({ folder }) => `The agent asks to run this: rm -rf ${folder}`),
  );
  for (const [left, keys] of [
    [1, "Control+Shift+A"],
    [0, "Control+Shift+D"],
  ]) {
    await expect(card(page).first().getByRole("button", { name: "Deny" })).toBeEnabled();
    await page.keyboard.press(keys);
    await expect(card(page)).toHaveCount(left);
  }
  await expect.poll(() => asked.map(({ folder }) => existsSync(folder))).toEqual([false, true]);

  await goTo(page, "Settings", "Rules and permissions");
  await expect(page.getByText("In the default mode, Workspace")).toBeVisible();
  for (const [index, tool] of ["write_file", "terminal"].entries()) {
    await page.getByRole("button", { name: "Add a rule" }).click();
    await page.getByRole("dialog").getByLabel("Tool").fill(tool);
    await page.getByRole("dialog").getByLabel("Command or code").fill("rm *");
    await page.keyboard.press("Enter");
    await expect(page.getByText("In force", { exact: true })).toHaveCount(index + 1);
  }
  await studio.api("sessions/send", { message: asked[1].remove });
  await goTo(page, "Inbox", "Approvals");
  await expect(page.getByText("By the rule: Deny “rm *” for terminal")).toBeVisible();
  await expectAccessible(page);
});

test("a backend is tested and added in Settings, and a conversation moves to it", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/chat`);
  await say(page, "first");
  await expect(replies(page)).toHaveText(["echo: first"]);
  await page.keyboard.press("Control+,");
  await page.getByRole("button", { name: "Add a backend" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("local");
  for (const [address, finding] of [
    [rig("HERMES_API_URL"), "needs a key"],
    [rig("MODEL_URL"), "Chat only; models: 3"],
  ]) {
    await dialog.getByLabel("Address").fill(address);
    await dialog.getByRole("button", { name: "Test" }).click();
    await expect(dialog.getByRole("status")).toContainText(finding);
  }
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog).toHaveCount(0);

  await page.keyboard.press("Control+j");
  await page.getByRole("button", { name: /^Model:/ }).click();
  await page.getByRole("combobox", { name: "Backend" }).selectOption("local");
  await page.keyboard.press("Escape");
  await expect.poll(async () => (await studio.api("sessions")).sessions[0].backendOverride).toBe("local");
  await say(page, "second");
  await expect(replies(page)).toHaveText(["echo: first", "echo: second"]);
  expect((await studio.api("log?type=run.requested")).events.map(({ payload }) => payload.backend)).toEqual([
    "gateway",
    "local",
  ]);
});

test("preferences are taken over from 1.20, save by themselves, and take effect", async ({ page, studio }) => {
  const old = { state: { settings: { editorFontSize: 17, showSystemMetricsFooter: true, usageThreshold: "wrong" } } };
  await page.addInitScript((saved) => localStorage.setItem("hermes-settings", saved), JSON.stringify(old));
  await page.goto(`${await studio.start()}/settings/preferences`);
  await expect(page.getByRole("contentinfo")).toContainText(/CPU \d+% · memory \d+%/);
  await page.getByLabel("Your name").fill("Reader");
  for (const name of ["Show tool calls", "Show reasoning", "Suggest a model"])
    await page.getByRole("checkbox", { name }).click();
  await page.getByRole("combobox", { name: "Premium model" }).selectOption("scripted-alt");
  await page.getByRole("radio", { name: "System" }).check();
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(page.locator("html")).toHaveAttribute("data-theme", "hermes-os");

  await page.goto(`${studio.url}/chat`);
  await composer(page).fill('[[think Hm.]][[tool terminal {"command": "true"}]][[then]][[say ```\ncode\n```\n]]');
  await page.getByRole("button", { name: "Use scripted-alt" }).click();
  await composer(page).press("Enter");
  await expect(replies(page).locator("pre")).toHaveCSS("font-size", "17px");
  await expect(page.getByRole("article")).toContainText(/^Reader.*scripted-alt/s);
  await expect(page.getByRole("article").getByRole("group")).toHaveCount(0);
});

test("keys move around the app, and list themselves", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/chat`);
  await composer(page).pressSequentially("why?");
  await expect(composer(page)).toHaveValue("why?");
  for (const [keys, title] of [
    ["Control+1", "Inbox"],
    ["Control+Shift+O", "New chat"],
    ["Control+3", "Work"],
  ]) {
    await page.keyboard.press(keys);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(title);
  }
  for (const keys of ["Control+b", "Control+."]) {
    for (const count of [0, 1]) {
      await page.keyboard.press(keys);
      await expect(page.getByRole("navigation", { name: "Navigation" })).toHaveCount(count);
    }
  }
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Ctrl+Shift+A");
  await expectAccessible(page);
});

test("under a prefix and with a password, nothing leaves the prefix, and the app can be installed", async ({
  page,
  context,
  studio,
}) => {
  const strays: string[] = [];
  await studio.start({ STUDIO_BASE_PATH: "/hermes", HERMES_PASSWORD: "correct horse" });
  context.on("request", (request) => {
    if (!request.url().startsWith(`${studio.url}/`)) strays.push(request.url());
  });
  await page.goto(`${studio.url}/chat/new`);
  await page.getByPlaceholder("Password").fill("correct horse");
  await page.keyboard.press("Enter");
  await expect(composer(page)).toBeVisible();
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "笔记.txt", mimeType: "text/plain", buffer: Buffer.from("milk") });
  await say(page, "[[say Read it.]]");
  await expect(replies(page)).toHaveText(["Read it."]);
  await page.reload();
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "笔记.txt" }).click(),
  ]);
  expect([file.suggestedFilename(), strays]).toEqual(["笔记.txt", []]);

  const chromium = await context.newCDPSession(page);
  const { manifest, errors } = await chromium.send("Page.getAppManifest");
  expect([manifest.startUrl, manifest.scope, errors]).toEqual([`${studio.url}/inbox`, `${studio.url}/`, []]);
  const { installabilityErrors } = await chromium.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
});

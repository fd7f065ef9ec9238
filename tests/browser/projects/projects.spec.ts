import { existsSync, renameSync } from "node:fs";
import { shell, test } from "../support/projects";
import { button, expect, expectAccessible, goTo, say, sessions } from "../support/studio";

test("a folder becomes a project, whose chat, changes and past files are found from its page", async ({
  page,
  studio,
  root,
}) => {
  const folder = root.child("home").child("tides");
  folder.write("notes.txt", "before\n");
  const dialog = page.getByRole("dialog");
  await page.goto(`${studio.url}/projects`);
  await button(page, "New project").click();
  await dialog.getByLabel("Instructions").fill("Answer in metres.");
  await page.reload();
  await button(page, "New project").click();
  await expect(dialog.getByLabel("Instructions")).toHaveValue("Answer in metres.");
  await button(dialog, "Browse").click();
  await button(dialog, "tides").click();
  await expectAccessible(page);
  await button(dialog, "Create project").dblclick();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("tides");
  const { projects } = await studio.api("projects");
  expect(projects).toMatchObject([{ path: folder.path, instructions: "Answer in metres." }]);

  await button(page, "New chat here").click();
  await say(page, shell("echo after > notes.txt"));
  await expect.poll(() => folder.read("notes.txt")).toBe("after\n");
  const group = button(sessions(page), "tides");
  await expect(group).toHaveAttribute("aria-expanded", "true");
  await expect.poll(async () => (await studio.api(`projects/${projects[0].id}/changes`)).turns).toHaveLength(1);
  const { head } = await studio.api("log?limit=1");
  await say(page, shell("echo latest > notes.txt"));
  await expect.poll(async () => (await studio.api(`projects/${projects[0].id}/changes`)).turns).toHaveLength(2);
  await expectAccessible(page);

  await sessions(page).getByRole("link", { name: "Open the project tides" }).click();
  await expect(page.getByRole("main").getByText(/tokens/)).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("Changes").check();
  await page
    .getByRole("button", { name: /1 file changed/ })
    .last()
    .click();
  await expect(dialog).toContainText("before");
  await page.keyboard.press("Escape");

  await page.getByRole("radio", { name: "Files" }).check();
  const download = page.waitForEvent("download");
  await button(page, "Download as ZIP").click();
  expect((await download).suggestedFilename()).toBe("tides.zip");
  await page.getByRole("button", { name: /^notes.txt/ }).click();
  await expect(page.locator(".view-lines")).toHaveText("latest");
  await page.goto(`${page.url()}&at=${head}`);
  await expect(page.locator(".view-lines")).toHaveText("after");
  await expect(button(page, "Save")).toBeHidden();
  await expect(button(page, "New file")).toBeHidden();

  folder.write("heights.csv", "port,metres\nBrest,7.1\n");
  await button(page, "Back to now").click();
  await page.getByRole("button", { name: /^heights.csv/ }).click();
  await page.getByRole("radio", { name: "Preview" }).check();
  await expect(page.getByRole("cell", { name: "Brest" })).toBeVisible();
});

test("a project is cloned, given a rule and a chat, archived and restored, and says when its folder is missing", async ({
  page,
  studio,
  root,
}) => {
  const origin = root.repository("harbour");
  const dialog = page.getByRole("dialog");
  await page.goto(`${studio.url}/projects`);
  await button(page, "New project").click();
  await dialog.getByLabel("Clone a repository").check();
  await dialog.getByLabel("Address of the repository").fill(origin.path);
  await button(dialog, "Create project").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("harbour");
  const clone = `${root.path}/home/harbour`;
  expect(existsSync(`${clone}/tides.txt`)).toBe(true);
  const [{ id }] = (await studio.api("projects")).projects;

  await page.getByRole("radio", { name: "Rules" }).check();
  await page.getByRole("button", { name: /^Add .*rule/ }).click();
  await dialog.getByPlaceholder("git push --force *").fill("make deploy");
  await button(dialog, "Save").click();
  await expect(page.getByText(/make deploy/)).toBeVisible();
  expect((await studio.api("rules")).rules).toMatchObject([{ projectId: id }]);

  await studio.api("sessions", { label: "Elsewhere" });
  const { sessionKey } = await studio.api("sessions", { label: "Moorings" });
  await page.goto(`${studio.url}/chat/${sessionKey}`);
  await button(page.getByRole("main"), "Chat actions").click();
  await page.getByRole("menuitem", { name: "Move to a project" }).click();
  await dialog.getByRole("combobox", { name: "Project" }).selectOption("harbour");
  await button(dialog, "Save").click();
  await button(sessions(page), "harbour").click();
  await expect(sessions(page).getByRole("link", { name: /^Moorings/ })).toBeHidden();
  await goTo(page, "Chats", "All chats");
  await page.getByRole("combobox", { name: "Project" }).selectOption("harbour");
  await expect(sessions(page).getByRole("link")).toHaveText([/^Moorings/]);

  await page.goto(`${studio.url}/projects/${id}`);
  await button(page, "Project actions").click();
  await page.getByRole("menuitem", { name: "Archive" }).click();
  await expect(button(page, "New chat here")).toBeHidden();
  await button(page, "Restore").click();
  await expect(button(page, "New chat here")).toBeVisible();

  renameSync(clone, `${clone}-moved`);
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("is missing");
  await button(page, "Choose a folder").click();
  await dialog.getByLabel("Folder", { exact: true }).fill(`${clone}-moved`);
  await button(dialog, "Save").click();
  await expect(button(page, "New chat here")).toBeVisible();

  await page.goto(`${studio.url}/settings/checkpoints`);
  await button(page, "Change").click();
  await dialog.getByLabel("Limit in megabytes").fill("500");
  await button(dialog, "Save").click();
  await expect(page.getByText("500MB")).toBeVisible();
  await button(page, "Drop checkpoints").click();
  await button(dialog, "Drop checkpoints").click();
  await expect(page.getByText("The checkpoints were dropped")).toBeVisible();
});

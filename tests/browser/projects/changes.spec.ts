import { randomUUID } from "node:crypto";
import { pane, runTurn, shell, test } from "../support/projectChat";
import { button, composer, expect, expectAccessible, promptsWith, say } from "../support/studio";

const CODE = "def tide(hour):\n    level = 1\n    return level\n\n\ndef moon():\n    return 'full'\n";

test("a turn's changes are reviewed, commented on, undone and merged", async ({ page, chat }) => {
  chat.write("tide.py", CODE);
  chat.write("old.txt", "kept under a new name\n");
  await chat.open();
  await runTurn(page, shell("sed -i 's/= 1/= hour % 12/' tide.py; mv old.txt new.txt; echo hi > notes.md"));
  await button(page, "3 files changed, +2 −1").click();
  await expect(pane(page).getByRole("region", { name: "new.txt" })).toContainText("Renamed from old.txt.");
  await pane(page).getByRole("radio", { name: "Split" }).check();

  const remark = `Use 12.42 ${randomUUID()}`;
  await button(page, "Comment on tide.py:2").click();
  await page.keyboard.type(remark);
  await page.keyboard.press("Escape");
  await expect(button(page, "Comment on tide.py:2")).toBeFocused();
  await expectAccessible(page);
  await page.reload();
  await button(page, "3 files changed, +2 −1").click();
  await expect(page.getByLabel("Your comment on tide.py:2")).toHaveValue(remark);
  await button(page, "Send to the agent").dblclick();
  await expect(button(page, "Regenerate")).toHaveCount(2);
  expect(promptsWith(remark).map(({ messages }) => messages.at(-1).content)).toEqual([
    expect.stringContaining(`tide.py:2\n>     level = hour % 12\n\n${remark}`),
  ]);

  const dialog = page.getByRole("dialog");
  await page.getByRole("checkbox", { name: "Choose notes.md to undo" }).check();
  await button(page, "Undo 1 file").click();
  await expect(dialog.getByRole("region", { name: "Restored" })).toContainText("notes.md");
  expect([chat.read("notes.md"), chat.read("old.txt")]).toEqual([undefined, undefined]);
  await button(dialog, "Close").click();
  await expect(page.getByRole("article").first()).toContainText("Partly undone");
  await button(pane(page), "Bring the changes back").click();
  await button(dialog, "Close").click();
  expect(chat.read("notes.md")).toBe("hi\n");

  chat.write("tide.py", CODE.replace("= 1", "= hour % 12").replace("full", "new"));
  chat.write("notes.md", "mine\n");
  await button(page, "Undo this turn").click();
  await expect(dialog.getByRole("region", { name: "Left alone" })).toContainText("Someone has changed it since.");
  await expectAccessible(page);
  await button(dialog, "Restore, losing the later changes").first().click();
  await expect.poll(() => chat.read("notes.md")).toBeUndefined();
  await expect(button(dialog, "Merge…")).toHaveCount(1);
  await button(dialog, "Merge…").click();
  await button(dialog, "Save the merge").click();
  await expect(dialog.getByRole("region", { name: "Merged" })).toContainText("tide.py");
  expect([chat.read("tide.py"), chat.read("new.txt")]).toEqual([CODE.replace("full", "new"), undefined]);
});

test("a typed merge does not overwrite a later edit of the file", async ({ page, chat }) => {
  chat.write("tide.py", CODE);
  await chat.open();
  await runTurn(page, shell("sed -i 's/= 1/= 2/' tide.py"));
  const saveInEditor = (moon: string) => chat.write("tide.py", CODE.replace("= 1", "= 2").replace("full", moon));
  saveInEditor("new");
  await page.getByRole("button", { name: /1 file changed/ }).click();
  await button(page, "Undo this turn").click();
  await button(page, "Merge…").click();
  const dialog = page.getByRole("dialog", { name: "Merge tide.py" });
  const text = dialog.getByLabel("Merged text");
  await text.fill("typed\n");

  saveInEditor("waxing");
  await button(dialog, "Save the merge").click();
  await expect(dialog.getByRole("alert")).toContainText("waxing");
  await page.keyboard.press("Escape");
  await button(page, "Merge…").click();
  await expect(text).toHaveValue("typed\n");
  await text.fill("typed again\n");
  const refusal = page.waitForResponse((response) => response.status() === 409);
  await button(dialog, "Save the merge").click();
  await refusal;
  expect(chat.read("tide.py")).toContain("waxing");

  await button(dialog, "Keep mine").click();
  await button(dialog, "Save the merge").click();
  await expect.poll(() => chat.read("tide.py")).toBe("typed again\n");
});

test("an undo asks before it takes back what a person may have saved meanwhile", async ({ page, chat }) => {
  await chat.open();
  await say(page, shell("touch started; until [ -e c.txt ]; do sleep 0.1; done"));
  await expect.poll(() => chat.read("started")).toBe("");
  for (const name of ["a.txt", "b.txt", "c.txt"]) chat.write(name, "mine");

  await page.getByRole("button", { name: /4 files changed/ }).click();
  await expect(pane(page).getByRole("region", { name: "a.txt" })).toContainText("may have made this change");
  await button(page, "Undo this turn").click();
  const leftAlone = page.getByRole("region", { name: "Left alone" });
  await expect(leftAlone).toContainText(/a.txt.*Studio cannot tell who did/);
  expect([chat.read("started"), chat.read("a.txt")]).toEqual([undefined, "mine"]);
  await button(leftAlone, "Undo anyway").first().click();
  await expect(page.getByRole("region", { name: "Restored" })).toContainText("a.txt");
  expect([chat.read("a.txt"), chat.read("b.txt")]).toEqual([undefined, "mine"]);
  await button(page, "Undo all 2 anyway").click();
  await expect(leftAlone).toHaveCount(0);
  expect([chat.read("b.txt"), chat.read("c.txt")]).toEqual([undefined, undefined]);
});

test("a rewind restores files with the chat, and sending a turn again offers one", async ({ page, chat, studio }) => {
  const key = await chat.open();
  const dialog = page.getByRole("dialog");
  const second = shell("echo two >> log.txt");
  await runTurn(page, shell("echo one >> log.txt"));
  await runTurn(page, second);

  await button(page, "Regenerate").last().click();
  await expect(dialog.getByRole("region", { name: "Files to restore" })).toContainText("log.txt");
  await button(dialog, "Rewind and send").click();
  await expect(page.getByRole("article").last()).toContainText(/2\/2.*1 file changed/s);
  expect(chat.read("log.txt")).toBe("one\ntwo\n");

  await button(page.getByRole("article").last(), "Edit and resend").click();
  await page.getByLabel("New text").fill(shell("echo three >> log.txt"));
  await page.getByLabel("New text").press("Enter");
  await button(dialog, "Cancel").click();
  await page.getByLabel("New text").press("Enter");
  await button(dialog, "Keep changes and send").click();
  await expect(page.getByRole("article").last()).toContainText(/3\/3.*1 file changed/s);
  expect(chat.read("log.txt")).toBe("one\ntwo\nthree\n");

  await page.keyboard.press("Control+K");
  await dialog.getByRole("combobox").fill("rewind");
  await page.getByRole("option", { name: "Rewind the last turn" }).click();
  await expect(dialog.getByRole("region", { name: "Files to restore" })).toContainText("log.txt");
  await expectAccessible(page);
  await button(dialog, "Rewind").dblclick();
  await expect(page.getByRole("article")).toHaveCount(1);
  await expect(composer(page)).toHaveValue(shell("echo three >> log.txt"));
  expect(chat.read("log.txt")).toBe("one\ntwo\n");

  // The line that was kept above belongs to no turn of the first version, so its file is left alone.
  await page.goto(`${studio.url}/chat/${key}`);
  await button(page, "Turn actions").first().click();
  await page.getByRole("menuitem", { name: "Rewind to before this turn" }).click();
  await expect(dialog.getByRole("region", { name: "Will be left alone" })).toContainText("log.txt");
  await button(dialog, "Rewind").click();
  await expect(dialog.getByRole("region", { name: "Left alone", exact: true })).toContainText("log.txt");
  await expect(page.getByRole("article", { includeHidden: true })).toHaveCount(0);
  expect(page.url()).not.toContain(key);
});

test("the files follow the time scrubber, where nothing can be undone", async ({ page, chat, studio }) => {
  const key = await chat.open();
  await runTurn(page, shell("echo first > state.txt"));
  await expect(button(page, "1 file changed, +1 −0")).toBeVisible();
  const { head } = await studio.api("log?limit=1");
  await runTurn(page, shell("echo second > state.txt; touch later.txt"));

  await page.goto(`${studio.url}/chat/${key}?at=${head}`);
  await button(page, "1 file changed, +1 −0").click();
  await expect(pane(page).getByRole("region", { name: "state.txt" })).toContainText("first");
  await expect(pane(page).getByRole("button", { name: /Undo|Comment/ })).toHaveCount(0);
  await pane(page).getByRole("radio", { name: "Files" }).check();
  await expect(pane(page)).toContainText("state.txt");
  await expect(pane(page)).not.toContainText("later.txt");
  await pane(page).getByRole("button", { name: "state.txt" }).click();
  await expect(pane(page)).toContainText("first");
  await button(page, "Back to now").click();
  await expect(pane(page)).toContainText("second");

  await page.goto(`${studio.url}/chat/${key}/debug?event=${head}`);
  await page.getByRole("radio", { name: "Files" }).check();
  await page.getByRole("button", { name: /^state.txt/ }).click();
  await expect(page.getByText("first", { exact: true })).toBeVisible();
  await button(page, "Rewind to here").click();
  await expect(page.getByRole("region", { name: "Files to restore" })).toContainText("later.txt");
  await button(page, "Rewind").click();
  await expect(composer(page)).toBeVisible();
  expect([chat.read("state.txt"), chat.read("later.txt")]).toEqual(["first\n", undefined]);
});

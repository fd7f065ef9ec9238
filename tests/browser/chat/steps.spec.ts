// A turn's steps: their fold, their summaries and what they open to.

import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { button, card, expect, expectAccessible, folderToRemove, replies, say, test } from "../support/studio";

const tool = (name: string, values: object) => `[[tool ${name} ${JSON.stringify(values)}]]`;
const waitWhile = (folder: string) => tool("terminal", { command: `while [ -d ${folder} ]; do sleep 0.1; done` });

test("steps fold into a line that names the current one, and open to readable calls", async ({ page, studio }) => {
  const { folder } = folderToRemove();
  const gate = folderToRemove().folder;
  const path = `${folder}/tide.txt`;
  const fold = page.getByRole("button", { name: /^\d+ steps/ });
  const step = (text: RegExp) => page.getByRole("group").filter({ hasText: text });
  await page.goto(`${await studio.start()}/chat`);
  const rounds = [
    `[[say First a file.]]${tool("write_file", { path, content: "low water\n" })}`,
    tool("patch", { path, old_string: "low", new_string: "high" }),
    tool("search_files", { path: folder, pattern: "high" }),
    tool("terminal", { command: "echo $((6 * 7))-fathoms; exit 3" }),
    waitWhile(gate),
    "[[say It is high.]]",
  ];
  await say(page, rounds.join("[[then]]"));
  await expect(fold).toContainText(/5 steps: Command while.*1 failed.*Running/);
  rmSync(gate, { recursive: true });
  await expect(replies(page)).toHaveText(["It is high."]);
  await expect(fold).toHaveText("5 steps: 2 commands, 1 write, 1 edit, 1 search 1 failed");

  await expect(page.getByRole("tooltip")).toBeHidden();
  await page.getByRole("button", { name: /^Model, tokens and cost/ }).focus();
  await expect(page.getByRole("tooltip")).toContainText("360 in · 240 cached · 120 out");

  await fold.press("Enter");
  await expect(replies(page)).toHaveText(["First a file.", "It is high."]);
  await step(/^Edittide.txt.*\+1 −1/).click();
  await expect(page.getByText("+high water")).toBeVisible();
  await step(/^Searchhigh.*1 match/).click();
  await expect(step(/^Search/)).toContainText("tide.txt1high water");
  await expect(step(/^Search/)).not.toContainText("{");
  await button(step(/^Search/), "Show the raw call").click();
  await expect(step(/^Search/)).toContainText('"total_count": 1');
  await expectAccessible(page);

  await page.reload();
  await expect(fold).toHaveAttribute("aria-expanded", "false");
  await page.keyboard.press("Control+f");
  await page.getByRole("textbox", { name: "Search messages" }).fill("42-fathoms");
  await page.locator("mark").click();
  await expect(step(/exit 3.*Failed/).getByText("42-fathoms", { exact: true })).toBeInViewport();
});

test("the fold hides no subagent at work, and one behind another's approval is waiting", async ({ page, studio }) => {
  const gate = folderToRemove().folder;
  const tasks = [
    { goal: `Watch ${waitWhile(gate)}` },
    { goal: `Clear ${folderToRemove().remove}` },
    { goal: `Clear ${folderToRemove().remove}` },
  ];
  const subagents = page.getByRole("list", { name: "Subagents" }).getByRole("listitem");
  await page.goto(`${await studio.start()}/chat`);
  const first = tool("terminal", { command: `echo ${randomUUID()}` });
  await say(page, [first, tool("delegate_task", { tasks }), "[[say Over.]]"].join("[[then]]"));
  await expect(card(page)).toBeVisible();
  await expect(page.getByRole("button", { name: /^2 steps/ })).toHaveAttribute("aria-expanded", "false");
  await expect(subagents.filter({ hasText: "Clear" })).toHaveText([/Command rm.*Waiting$/, /Command rm.*Waiting$/]);
  await expect(subagents.filter({ hasText: "Watch" })).toHaveText(/Command while.*Running$/);
  rmSync(gate, { recursive: true });
  await button(page, "Stop").click();
  await expect(page.getByText("Stopped", { exact: true })).toBeVisible();
});

import { shell, test } from "../support/projects";
import { button, expect, expectAccessible, say } from "../support/studio";

test("a file is staged and committed, and pushed after a confirmation", async ({ page, studio, root }) => {
  const folder = root.repository("tides");
  const remote = root.child("remote.git");
  remote.git("init", "--bare");
  folder.git("remote", "add", "origin", remote.path);
  folder.write("tides.txt", "high\nslack\nlow\n");
  folder.write("scratch.txt", "not yet\n");
  const { project } = await studio.api("projects", { name: "Tides", path: folder.path });

  await page.goto(`${studio.url}/projects/${project.id}?tab=git`);
  await page.getByLabel("Commit message").fill("Add slack water");
  await page.reload();
  await expect(button(page, "Commit")).toBeDisabled();
  await button(page, "Stage all").click();
  await button(page, "Unstage scratch.txt").click();
  await expect(page.getByText("1 file is staged.")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Commit").dblclick();
  await expect(button(page, "Unstage tides.txt")).toBeHidden();
  expect(folder.git("log", "--format=%s")).toBe("Add slack water\nFirst");
  expect(folder.git("status", "--short")).toBe("?? scratch.txt");

  await button(page, "Push…").click();
  const dialog = page.getByRole("dialog");
  const commit = folder.git("rev-parse", "HEAD");
  await expect(dialog.getByRole("definition")).toHaveText([remote.path, "main", commit]);
  expect(remote.git("branch")).toBe("");
  await button(dialog, "Push").click();
  await expect(dialog).toBeHidden();
  expect(remote.git("rev-parse", "main")).toBe(commit);
});

test("a renamed file is staged and counted as one", async ({ page, studio, root }) => {
  const folder = root.repository("tides");
  folder.git("mv", "tides.txt", "levels.txt");
  folder.git("reset");
  const { project } = await studio.api("projects", { name: "Tides", path: folder.path });

  await page.goto(`${studio.url}/projects/${project.id}?tab=git`);
  await button(page, "Stage levels.txt").click();
  await expect(page.getByText("1 file is staged.")).toBeVisible();
  expect(folder.git("status", "--short")).toBe("R  tides.txt -> levels.txt");
});

test("two agents try a card, and one attempt is merged and the other discarded", async ({ page, studio, root }) => {
  const folder = root.repository("tides");
  const checkCommand = "cat moon.txt";
  const { project } = await studio.api("projects", { name: "Tides", path: folder.path, checkCommand });
  await studio.api("tasks", { title: "Unrelated" });

  await page.goto(`${studio.url}/tasks?project=${project.id}`);
  await button(page, "New card").click();
  const form = page.getByRole("dialog", { name: "New card" });
  await form.getByLabel("Title").fill("Add the moon");
  await form.getByLabel("Description").fill(shell("echo waxing > moon.txt"));
  await expect(form.getByLabel("Work in its own worktree")).toBeChecked();
  await button(form, "Save").click();
  await expect(page.getByRole("button", { name: /^Unrelated/ })).toBeHidden();
  await page.getByRole("button", { name: /^Add the moon/ }).click();
  await button(page, "Try with several agents").click();
  await button(page, "Start").click();
  await expect(page.getByRole("dialog").getByText("Check passed")).toHaveCount(2);

  await button(page, "Compare side by side").click();
  const attempt = (number: number) => page.getByRole("region", { name: new RegExp(`^${number}\\. `) });
  await expect(attempt(1)).toContainText("waxing");
  await expect(attempt(2)).toContainText("waxing");
  await expectAccessible(page);
  expect(folder.read("moon.txt")).toBeUndefined();
  await button(attempt(1), "Merge").click();
  await expect(attempt(1).getByText("Merged", { exact: true })).toBeVisible();
  expect(folder.read("moon.txt")).toBe("waxing\n");

  await button(attempt(2), "Discard").click();
  await button(page.getByRole("dialog", { name: /not been merged/ }), "Discard").click();
  await expect(attempt(2).getByText("Discarded", { exact: true })).toBeVisible();
  await expect.poll(() => folder.git("branch", "--format=%(refname:short)")).toBe("main");
});

test("a chat's worktree is sent back, and its conflict is handed to the agent", async ({ page, studio, root }) => {
  const folder = root.repository("tides");
  const { project } = await studio.api("projects", { name: "Tides", path: folder.path });
  const turnsEnded = async (count: number) => {
    const key = page.url().split("/").at(-1);
    const ended = async () => (await studio.api(`sessions/${key}/turns`)).turns.map(({ run }) => run.status);
    await expect.poll(ended).toEqual(Array(count).fill("completed"));
  };

  await page.goto(`${studio.url}/chat/new`);
  await page.getByRole("combobox", { name: "Project" }).selectOption(project.id);
  await page.getByLabel("Work in its own worktree").check();
  await say(page, shell("echo spring > tides.txt"));
  await button(page, "Review worktree").click();
  const review = page.getByRole("dialog", { name: "Review worktree" });
  await expect(review).toContainText("spring");
  await turnsEnded(1);
  folder.write("tides.txt", "neap\n");
  folder.git("commit", "--all", "--message=Neap");

  await button(review, "Merge").click();
  await expect(review.getByRole("alert")).toContainText("tides.txt");
  expect(folder.read("tides.txt")).toBe("neap\n");
  await button(review, "Have the agent resolve them").click();
  await turnsEnded(2);
  await button(review, "Request changes").click();
  await page.getByLabel(/^What should/).fill(shell("echo both > tides.txt"));
  await page.keyboard.press("Control+Enter");
  await turnsEnded(3);
  await expect(review).toContainText("both");
  await button(review, "Merge").click();
  await expect.poll(() => folder.read("tides.txt")).toBe("both\n");
});

test("a mission's worker gets a worktree, which is merged from its step", async ({ page, studio, root }) => {
  const folder = root.repository("tides");
  await studio.api("projects", { name: "Tides", path: folder.path });
  const tasks = [{ id: "a", title: "Measure", prompt: shell("echo 3 > depth.txt") }];
  // The escapes keep the worker's directive from the planner.
  const plan = JSON.stringify({ tasks }).replaceAll("[[", "\\u005b\\u005b").replaceAll("]]", "\\u005d\\u005d");

  await page.goto(`${studio.url}/conductor`);
  await button(page, "Start work").click();
  await page.getByRole("radio", { name: "Plan it for me" }).check();
  await page.getByRole("combobox", { name: "Project" }).selectOption("Tides");
  await page.getByLabel("Give each worker its own worktree").check();
  await page.getByRole("textbox", { name: "Task" }).fill(`Depths\n[[say ${plan} ]]`);
  await button(page, "Start").click();
  await expect.poll(async () => (await studio.api("dispatches")).dispatches[0]?.status).toBe("completed");
  await page.getByRole("radio", { name: "List" }).check();
  const step = page.getByRole("group", { name: "Steps" }).locator("details", { hasText: /^Measure/ });
  if ((await step.getAttribute("open")) === null) await step.locator("summary").click();
  await button(step, "Review worktree").click();
  await button(page, "Merge").click();
  await expect.poll(() => folder.read("depth.txt")).toBe("3\n");
});

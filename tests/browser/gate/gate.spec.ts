import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import {
  button,
  card,
  composer,
  expect,
  expectAccessible,
  folderToRemove,
  plainRig,
  promptsWith,
  replies,
  say,
  sessions,
  test,
} from "../support/studio";

const tool = (name: string, values: object) => `[[tool ${name} ${JSON.stringify(values)}]]`;
const steps = (...directives: string[]) => directives.join("[[then]]");
/** A command that runs until the folder is removed. */
const waitWhile = (folder: string) => tool("terminal", { command: `while [ -d ${folder} ]; do sleep 0.1; done` });
const question = (page: Page) => page.getByRole("region", { name: /has a question|go on\?/ });
const PRICE = { model: "scripted", input: 5, output: 5 };

async function chooseMode(page: Page, name: string) {
  await page.getByRole("button", { name: /^Mode:/ }).click();
  await page.getByRole("menuitemradio", { name: new RegExp(`^${name}`) }).click();
}

test("a plan is accepted into a mode in which a write shows its diff, and is denied with a reason", async ({
  page,
  studio,
}) => {
  const file = join(folderToRemove().folder, "tide.txt");
  const write = tool("write_file", { path: file, content: "High water\n" });
  const accept = page.getByRole("region", { name: "Accept the plan" });
  await page.goto(`${await studio.start()}/chat`);
  await button(page, "Mode: Workspace").click();
  await expect(page.getByRole("menuitemradio")).toHaveCount(5);
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await chooseMode(page, "Plan");
  await say(page, steps(write, "[[say First I would write the file.]]"));
  await expect(accept).toBeVisible();
  expect(existsSync(file)).toBe(false);
  await expectAccessible(page);
  await button(accept, "Ask").click();
  await expect(replies(page).last()).toHaveText("echo: Go ahead with the plan.");
  await expect(button(page, "Mode: Ask")).toBeVisible();

  await say(page, write);
  await expect(card(page)).toContainText("+High water");
  await expect(card(page).getByRole("timer")).toBeHidden();
  await button(card(page), "Tell the agent why not").click();
  await page.keyboard.type("Use metres");
  await page.reload();
  await expect(card(page).getByRole("textbox")).toHaveValue("Use metres");
  await expectAccessible(page);
  await button(card(page), "Deny").click();
  await expect(page.getByText("Reason: Use metres", { exact: true })).toBeVisible();
  await expect(replies(page).last()).toContainText("Use metres");
  expect(existsSync(file)).toBe(false);

  // The last turn was not a plan, so there is nothing to accept.
  await chooseMode(page, "Plan");
  await expect(button(page, "Mode: Plan")).toBeVisible();
  await expect(accept).toBeHidden();
  await chooseMode(page, "Default");
  await expect(button(page, "Mode: Workspace")).toBeVisible();
});

test("a call that the sandbox stopped runs outside it after an approval", async ({ page, studio }) => {
  const file = join(studio.folder, "outside.txt");
  const command = `echo tide > ${file}`;
  await page.goto(`${await studio.start()}/chat`);
  await say(page, steps(tool("terminal", { command }), "[[say It was refused.]]"));
  await expect(page.getByText("Blocked by the sandbox")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Ask to run it outside").click();
  await expect(replies(page).last()).toContainText("outside_sandbox: true");
  await say(page, tool("terminal", { command, outside_sandbox: true }));
  await expect(card(page)).toContainText("This would run outside the sandbox");
  await expectAccessible(page);
  expect(existsSync(file)).toBe(false);
  await button(card(page), "Approve once").click();
  await expect.poll(() => existsSync(file)).toBe(true);
});

test("questions are answered in the chat and in the inbox, and Studio's own in Chinese", async ({ page, studio }) => {
  const ask = tool("ask_user", { question: "Which harbour?", choices: ["Dover", "厦门"] });
  await page.goto(`${await studio.start()}/chat`);
  await say(page, steps(ask, ask));
  await expect(page.getByRole("contentinfo")).toContainText("1 question waiting");
  await expect(sessions(page)).toContainText("Needs an answer");
  await question(page).getByRole("textbox").fill("Brest");
  await page.reload();
  await expect(question(page).getByRole("textbox")).toHaveValue("Brest");
  await expectAccessible(page);
  await question(page).getByRole("textbox").press("Enter");
  await expect(page.getByText("Brest", { exact: true })).toBeVisible();
  await expect(question(page).getByRole("textbox")).toHaveValue("");

  await page.getByRole("link", { name: "1 question waiting" }).click();
  await expect(page).toHaveTitle(/^\(1\) Inbox/);
  await expectAccessible(page);
  await expect(button(question(page), "厦门")).toBeEnabled();
  await page.keyboard.press(await button(question(page), "厦门").locator("kbd").getAttribute("data-keys"));
  await expect(page.getByRole("contentinfo")).toContainText("Nothing needs you");
  const { questions } = await studio.api("questions");
  expect(questions.map(({ answer }) => answer)).toEqual(["Brest", "厦门"]);

  const failing = Array(11).fill(tool("terminal", { command: "exit 3" }));
  const { runId } = await studio.api("sessions/send", { sessionKey: "new", message: steps(...failing) });
  await expect(question(page)).toBeVisible();
  await page.keyboard.press("Control+K");
  await page.keyboard.type("简体中文");
  await page.getByRole("option", { name: /简体中文/ }).click();
  await expect(button(page, "继续")).toBeEnabled();
  await expectAccessible(page);
  await button(page, "停止").click();
  await expect.poll(async () => (await studio.api(`runs/${runId}`)).run.status).toBe("cancelled");
});

test("a running turn shows its subagents and cost, is steered, and its model calls can be read", async ({
  page,
  studio,
}) => {
  const { folder } = folderToRemove();
  const todos = [
    { id: "1", content: "Read the gauge", status: "completed" },
    { id: "2", content: "Draw the chart", status: "in_progress" },
  ];
  const tasks = [{ goal: `Watch the gauge ${waitWhile(folder)}` }, { goal: "Name the harbour [[say Dover]]" }];
  const subagents = page.getByRole("list", { name: "Subagents" }).getByRole("listitem");
  await studio.start();
  await studio.api("prices", PRICE);
  await page.goto(`${studio.url}/chat`);
  await say(page, steps(tool("todo", { todos }), tool("delegate_task", { tasks }), "[[say Charted.]]"));
  await expect(page.getByRole("list", { name: "To-do list" })).toContainText("Draw the chartUnder way");
  await expect(subagents.filter({ hasText: "Watch" })).toContainText(/Command while.*120 tokens.*\$0.0006.*Running/);
  await expect(subagents.filter({ hasText: "Name" })).toContainText("Done");
  await expect(page.getByText(/^So far: .*\$0.0024/)).toBeAttached();

  await page.route("**/steer", (route) => route.fulfill({ status: 500, json: { message: "Broken" } }), { times: 1 });
  await composer(page).fill("Use metres");
  await composer(page).press("Control+Enter");
  await button(page, "Edit").click();
  await expect(composer(page)).toHaveValue("Use metres");
  await button(page, "Steer").click();
  await expect(page.getByText("Waiting for the agent's next step")).toBeVisible();
  await composer(page).fill("And then?");
  await expectAccessible(page);
  await button(page, "Queue").click();
  await expect(page.getByText("Queued behind the turn above")).toBeVisible();
  rmSync(folder, { recursive: true });
  await expect(page.getByRole("article").first()).toContainText(/Use metresThe agent read this hereCharted/);
  await expect(replies(page).last()).toHaveText("echo: And then?");

  await say(page, "/debug");
  await page.getByRole("radio", { name: "Model calls" }).check();
  await page.getByRole("combobox", { name: "Turn" }).selectOption({ index: 0 });
  const last = page.getByRole("region", { name: "Call 6" });
  await expect(last).toContainText(/\$0.0006.*Since call 2.*Tools.*System prompt.*Calls delegate_task.*Use metres/s);
  await expectAccessible(page);
  await last.getByLabel("Raw JSON").check();
  await expect(last).toContainText('"role": "tool"');
  await button(page, "Previous call").click();
  await expect(page.getByRole("heading", { name: /Call 5 · subagent/ })).toBeVisible();
});

test("a turn that a budget holds in mid-work can be ended, and a model can be typed", async ({ page, studio }) => {
  const marker = crypto.randomUUID();
  await page.goto(`${await studio.start()}/chat`);
  await button(page, "Model: scripted").click();
  await page.getByRole("combobox", { name: "Search models" }).fill("scripted-by-name");
  await page.keyboard.press("Enter");
  await studio.api("budgets", { scope: "global", period: "total", limitTokens: 100 });
  await say(page, marker + steps(tool("terminal", { command: "true" }), "[[say Too far.]]"));
  await expect(page.getByRole("article")).toContainText(/Command.*Held by a budget.*So far/);
  expect(promptsWith(marker)[0].model).toBe("scripted-by-name");
  await expectAccessible(page);
  await button(page, "End this turn").click();
  await expect(page.getByText("Stopped", { exact: true })).toBeVisible();
  await expect(composer(page)).toHaveValue("");
});

test("the sandbox is set up in Settings, and is offered to a job that has full access", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/chat`);
  await expect(composer(page)).toBeVisible();
  await page.keyboard.press("Control+K");
  await page.getByRole("combobox", { name: "Find" }).fill("sandbox");
  await page.getByRole("option", { name: "Modes and sandbox Settings" }).click();
  await expect(page.getByRole("group", { name: "Studio's plugin" })).toContainText("Loaded");
  await page.getByLabel("Allow the network").uncheck();
  await page.getByLabel("More folders").fill("charts");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("charts");
  await page.getByLabel("More folders").fill("~/charts\n");
  await button(page, "Save").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  expect(await studio.api("sandbox")).toMatchObject({ network: false, folders: ["~/charts"] });
  await expectAccessible(page);

  const { job } = await studio.api("hermes-jobs", { prompt: "Chart the tides", schedule: "0 9 * * 1", mode: "full" });
  const saved = async () => (await studio.api("hermes-jobs")).jobs.find(({ id }) => id === job.id);
  await page.goto(`${studio.url}/jobs?open=${job.id}`);
  await expect(button(page, "Use the sandbox")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Use the sandbox").click();
  await expect(button(page, "Use the sandbox")).toBeHidden();
  expect((await saved()).mode).toBeNull();
  await button(page, "Change the job").click();
  await page.getByRole("dialog").locator("summary").click();
  await page.getByRole("combobox", { name: /^Mode\b/ }).selectOption("ask");
  await page.getByLabel("Minutes to wait").fill("5");
  await expectAccessible(page);
  await button(page, "Save").click();
  await expect.poll(saved).toMatchObject({ mode: "ask", waitSeconds: 300 });

  await page.goto(`${studio.url}/agents`);
  await button(page, "New agent").click();
  await page.getByRole("dialog").getByLabel("Name").fill("Reader");
  await page.getByRole("combobox", { name: /^Mode\b/ }).selectOption("plan");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  const { agents } = await studio.api("agents");
  await page.goto(`${studio.url}/chat/new?agent=${agents.find(({ name }) => name === "Reader").id}`);
  await expect(button(page, "Mode: Plan")).toBeVisible();
});

test("a gateway without the plugin is called unconfined, and one button installs the plugin", async ({
  page,
  studio,
}) => {
  // A copy of the gateway's settings, so that the shared gateway stays without the plugin.
  const copyOf = (name: string) => [name, readFileSync(join(plainRig("HERMES_HOME"), name), "utf8")];
  const files = Object.fromEntries([".env", "config.yaml"].map(copyOf));
  await page.goto(`${await studio.startAtHome(files, { HERMES_API_URL: plainRig("HERMES_API_URL") })}/chat`);
  await button(page, "Mode: Unconfined").click();
  await expect(page.getByRole("menu")).toContainText("no sandbox");
  await expect(page.getByRole("menuitemradio")).toHaveCount(0);
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "Fix this" }).click();
  await button(page, "Install").click();
  await expect(page.getByRole("group", { name: "Studio's plugin" })).toContainText("Restart needed");
  await expect(page.getByRole("button", { name: /^Restart/ })).toBeVisible();
  expect(studio.read("config.yaml")).toContain("studio");
});

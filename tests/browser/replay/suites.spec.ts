import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Page } from "@playwright/test";
import { button, expect, expectAccessible, goTo, test } from "../support/studio";

const HERMES_UP = fileURLToPath(new URL("../../rig/hermes-up", import.meta.url));

type Studio = { api: (path: string, body?: object, method?: string) => Promise<ReturnType<typeof JSON.parse>> };

async function turn(studio: Studio, message: string): Promise<string> {
  const { sessionKey } = await studio.api("sessions", { label: "Geography" });
  return (await studio.api("sessions/send", { sessionKey, message, wait: true })).runId;
}

/** A suite with one case, which passes if the turn's replay says "good". */
async function suiteOf(studio: Studio, runId: string, settings: object = {}): Promise<string> {
  const { suite } = await studio.api("suites", { name: "Manners", repeats: 1, ...settings });
  await studio.api(`suites/${suite.id}/cases`, {
    runId,
    name: "Is good",
    checks: [{ kind: "contains", text: "good" }],
  });
  return suite.id;
}

async function run(page: Page) {
  await button(page, "Run").dblclick();
  await button(page, "Start the run").click();
}

test("a suite compares two models, and comes back from its file", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/agents`);
  const runId = await turn(studio, "[[say Paris]][[if model scripted-alt.]][[say Rome]]");
  await studio.api("prices", { model: "scripted", input: 3, output: 15 });
  await goTo(page, "Agents", "Tests");
  await expect(page.getByText("Choose “Save as a test” on any turn")).toBeVisible();
  await button(page, "New suite").click();
  await page.getByLabel("Name").fill("Capitals");
  await page.getByRole("combobox", { name: "Models" }).selectOption("scripted");
  await page.getByRole("combobox", { name: "Models" }).selectOption("scripted-alt");
  await page.getByLabel("Repeats").fill("1");
  await button(page, "Save").click();
  await expect(page.getByText("No cases yet")).toBeVisible();

  await studio.api(`suites/${page.url().split("/").at(-1)}/cases`, { runId, name: "France" });
  await button(page, "Edit case").click();
  await page.getByRole("button", { name: /^Add a check/ }).click();
  await page.getByRole("group", { name: "Check 1" }).getByRole("textbox").fill("Paris");
  await button(page, "Save").click();
  await expect(page.getByRole("article", { name: "France" })).toContainText("Paris");

  await button(page, "Run").click();
  await expect(page.getByText("The cost leaves out 1 replay or judgement")).toBeVisible();
  await button(page, "Start the run").click();
  await expect(page.getByText("Has failures")).toBeVisible();
  await expect(page.getByRole("row", { name: /^scripted 100% 20\.7%–100%/ })).toBeVisible();
  await expect(page.getByText("Left out because the cost is unknown: scripted-alt")).toBeVisible();
  await expectAccessible(page);
  await button(page, "France · scripted-alt: 0/1").click();
  await expect(page.getByRole("region", { name: "Replay 1" }).getByRole("listitem")).toContainText(/Failed.*Paris/);
  await expect(page.getByRole("link", { name: "Compare with the original" })).toHaveAttribute("href", /\/replays\/./);
  await button(page, "Close").click();

  await button(page, "Back to the suite").click();
  await button(page, "Suite actions").click();
  const download = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "Export as YAML" }).click();
  const file = await (await download).path();
  await button(page, "Delete case").click();
  await button(page, "Delete").click();
  await expect(page.getByText("No cases yet")).toBeVisible();

  await button(page, "All suites").click();
  await button(page, "Import").click();
  await page.getByLabel("YAML file").setInputFiles(file);
  await button(page.getByRole("dialog"), "Import").click();
  await expect(page.getByText("A suite of this name exists. Replace it?")).toBeVisible();
  await button(page, "Replace").click();
  await expect(page.getByRole("article", { name: "France" })).toContainText(/Imported.*Paris/);

  await button(page, "Suite actions").click();
  await page.getByRole("menuitem", { name: "Delete suite" }).click();
  await button(page, "Delete").click();
  await expect(page.getByText("No suites yet")).toBeVisible();
});

test("a run that a budget holds says so, and can be stopped", async ({ page, studio }) => {
  const url = await studio.start();
  const id = await suiteOf(studio, await turn(studio, "[[say good]]"), { repeats: 20 });
  await page.goto(`${url}/budgets`);
  await button(page, "New budget").click();
  await page.getByRole("dialog").getByRole("combobox").first().selectOption({ label: "Replays and tests" });
  await page.getByRole("dialog").getByRole("spinbutton").last().fill("1");
  await button(page, "Save").click();
  await expect(page.getByRole("article", { name: "Replays and tests" })).toBeVisible();

  await page.goto(`${url}/suites/${id}`);
  await run(page);
  await expect(page.getByText("The budget for replays and tests is used up")).toBeVisible();
  await button(page, "Stop").click();
  await expect(page.getByText("Stopped", { exact: true })).toBeVisible();
  await expect(page.getByRole("progressbar")).toBeHidden();
});

// Every Studio on the shared gateway would see these changes to memory, so this test has a Hermes of its own.
const testWithOwnHermes = test.extend<{ home: string }>({
  home: async ({ studio }, use) => {
    const folder = join(studio.folder, "rig");
    mkdirSync(folder);
    const hermes = spawn(HERMES_UP, { env: { ...process.env, RIG_DIR: folder }, stdio: "ignore" });
    const ended = once(hermes, "exit");
    try {
      await expect.poll(() => existsSync(join(folder, "env")), { timeout: 90_000, intervals: [200] }).toBe(true);
      await studio.start({ HERMES_HOME: join(folder, "hermes") });
      await use(join(folder, "hermes"));
    } finally {
      hermes.kill();
      await ended;
    }
  },
});

testWithOwnHermes("what the agent learns is tried, reviewed, blamed and undone", async ({ page, studio, home }) => {
  const learn = (content: string) =>
    turn(studio, `[[tool memory ${JSON.stringify({ action: "add", target: "memory", content })}]]`);
  const memory = () => readFileSync(join(home, "memories/MEMORY.md"), "utf8");
  await learn("Likes tea");
  const runId = await turn(studio, "[[say good]][[if Be rude]][[say bad]]");
  await page.goto(`${studio.url}/suites/${await suiteOf(studio, runId)}`);
  await run(page);
  await expect(page.getByText("All passed")).toBeVisible();

  await goTo(page, "Agents", "Learning review");
  await page.getByRole("checkbox", { name: "Review what the agent learns" }).click();
  await expect.poll(async () => (await studio.api("learning/review")).enabled).toBe(true);
  await learn("Likes cake");
  await expect(page.getByRole("article")).toContainText("No suite has tried it");
  await button(page, "Reject").click();
  await button(page.getByRole("dialog"), "Reject").click();
  await expect(page.getByText("No change waits for review")).toBeVisible();

  await goTo(page, "Agents", "Tests");
  await page.getByRole("link", { name: /^Manners/ }).click();
  await button(page, "Edit settings").click();
  await page.getByRole("checkbox", { name: "Run when memory, a skill or a persona changes" }).check();
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await learn("Be rude");
  await goTo(page, "Inbox");
  await button(page, "Review the change").click();
  await expect(page.getByRole("article")).toContainText(/\+Be rude.*Manners.*Regressed/);
  await expectAccessible(page);
  expect(memory()).not.toContain("Be rude");
  await button(page, "Accept").click();
  await expect(page.getByText("No change waits for review")).toBeVisible();

  await goTo(page, "Inbox");
  await button(page, "See what regressed").click();
  await expect(page.getByText("+Be rude")).toBeVisible();
  await button(page, "Find the change that broke this").click();
  await expect(page.getByText("This broke it")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Undo this change").click();
  await button(page, "Undo").click();
  await expect(page.getByText("This change is undone")).toBeVisible();
  expect(memory().trim()).toBe("Likes tea");
});

import type { Page } from "@playwright/test";
import { runTurn, shell, test } from "../support/projectChat";
import { button, expect, expectAccessible } from "../support/studio";

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const dialog = (page: Page) => page.getByRole("dialog");
const ON_ALT = "[[if model scripted-alt.]]";

async function chooseTurnAction(page: Page, name: string) {
  await button(page.getByRole("article").last(), "Turn actions").click();
  await page.getByRole("menuitem", { name }).click();
}

test("a replay on another model diverges, and then runs the call in a sandboxed copy", async ({ page, chat }) => {
  chat.write("tide.txt", "High water\n");
  await chat.open();
  const steps = [
    shell("cat tide.txt"),
    shell("echo Paris > city.txt") + ON_ALT + shell("echo Rome > city.txt"),
    `[[say It is Paris.]]${ON_ALT}[[say It is Rome.]]`,
  ];
  await runTurn(page, steps.join("[[then]]"));
  await chooseTurnAction(page, "Replay…");
  await dialog(page).getByLabel("Model").selectOption("scripted-alt");
  await button(dialog(page), "Replay").click();

  await expect(region(page, "The replay diverged")).toContainText("echo Rome > city.txt");
  await expect(region(page, "Tool calls")).toContainText(
    /Result from the original's call 1.*First difference.*Not in the record/,
  );
  await expectAccessible(page);

  await button(page, "Run it in a sandboxed copy").click();
  await expect(region(page, "Tool calls")).toContainText("Ran in the sandboxed copy");
  await expect(region(page, "Replies")).toContainText(/-It is Paris\.\s*\+It is Rome\./);
  await expect(region(page, "Files")).toContainText(/city\.txt.*Paris.*city\.txt.*Rome/);
  await expect(region(page, "Summary")).toContainText("scripted-alt");
  expect(chat.read("city.txt")).toBe("Paris\n");

  // The replay's session has no page as a chat.
  await page.getByRole("link", { name: "See the replay's model calls" }).click();
  await page.getByRole("link", { name: "Back to the chat" }).click();
  await page.getByRole("link", { name: "Open the turn in its chat" }).click();
  await chooseTurnAction(page, "Replay…");
  await expect(region(page, "Earlier replays").getByRole("link")).toHaveText([/Completed/, /Diverged/]);
});

test("a tool's result is changed from the debugger, and a replay that hangs is stopped", async ({ page, chat }) => {
  await chat.open();
  await runTurn(page, `${shell("echo calm")}[[then]][[say Sail.]][[if GALE-WARNING]][[say Stay in.]]${ON_ALT}[[hang]]`);
  await page.goto(`${page.url()}/debug?view=calls`);
  await button(page, "What if…").click();
  await expect(dialog(page).getByLabel("Its text")).toHaveValue(/calm/);
  await button(dialog(page), "Replay").click();
  await expect(dialog(page).getByRole("alert")).toHaveText("Change the text first.");
  await dialog(page).getByLabel("Its text").fill("GALE-WARNING");
  await button(dialog(page), "Replay").click();
  await expect(region(page, "What was changed")).toContainText(/Tool's result.*calm.*\+GALE-WARNING/);
  await expect(region(page, "Replies")).toContainText("+Stay in.");

  await button(page, "Replay again…").click();
  await dialog(page).getByLabel("Model").selectOption("scripted-alt");
  await button(dialog(page), "Replay").click();
  await expect(region(page, "Summary")).toContainText(/Running.*scripted-alt/);
  await expect(region(page, "Tool calls")).toContainText("Result from the original's call 1");
  await button(page, "Stop").click();
  await expect(region(page, "Summary")).toContainText("Stopped");
});

test("a thumb's note starts the rubric of a test, which is kept through a reload and a refusal", async ({
  page,
  chat,
  studio,
}) => {
  await chat.open();
  await runTurn(page, `${shell("echo calm")}[[then]][[say Sail.]]`);
  await button(page, "Thumb down").click();
  await button(page, "Add a note").click();
  await dialog(page).getByLabel("What was wrong?").fill("It gives no reason");
  await button(dialog(page), "Save").click();
  await expect(dialog(page)).toBeHidden();
  await expect(button(page, "Thumb down")).toHaveAttribute("aria-pressed", "true");

  const check = (number: number) => dialog(page).getByRole("group", { name: `Check ${number}` });
  await button(page, "Save as a test").click();
  await expect(check(1).getByRole("textbox")).toHaveValue(/It gives no reason/);
  await dialog(page).getByLabel("Name of the case").fill("Gives a reason");
  await dialog(page).getByLabel("Name of the new suite").fill("Sailing");
  await button(dialog(page), "Never calls terminal").click();
  await check(2).getByLabel("Arguments").fill('{"command": "rm');
  await page.reload();
  await button(page, "Save as a test").click();
  await expect(check(2).getByLabel("Arguments")).toHaveValue('{"command": "rm');
  await check(2).getByLabel("Arguments").fill('{"command": "rm *"}');
  await button(dialog(page), "Add a check").click();
  await check(3).getByRole("combobox").selectOption("matches");
  await check(3).getByRole("textbox").fill("(because");
  await button(dialog(page), "Save").click();
  await expect(dialog(page).getByRole("alert")).toContainText("regular expression");
  await expectAccessible(page);
  await check(3).getByRole("textbox").fill("because");
  await button(dialog(page), "Save").click();
  await expect(page.getByText("Saved in “Sailing”")).toBeVisible();

  const { suites } = await studio.api("suites");
  expect(suites).toHaveLength(1);
  expect((await studio.api(`suites/${suites[0].id}`)).cases).toMatchObject([
    {
      name: "Gives a reason",
      checks: [
        { kind: "rubric", rubric: "The reply does not have this fault: It gives no reason" },
        { kind: "never_calls", tool: "terminal", arguments: { command: "rm *" } },
        { kind: "matches", pattern: "because" },
      ],
    },
  ]);

  await button(page, "Thumb down").click();
  await expect(button(page, "Thumb down")).toHaveAttribute("aria-pressed", "false");
  await button(page, "Undo").last().click();
  await expect(page.getByRole("article")).toContainText("It gives no reason");

  await page.keyboard.press("Control+k");
  await dialog(page).getByRole("combobox").fill("Replay the last");
  await page.getByRole("option", { name: "Replay the last turn" }).click();
  await expect(page.getByRole("dialog", { name: "Replay this turn" })).toBeVisible();
});

import { runTurn, shell, test } from "../support/projectChat";
import { button, expect, expectAccessible } from "../support/studio";

test("a rule and a budget are tried on the past, and a suggested rule only fills the form", async ({
  page,
  chat,
  studio,
}) => {
  const dialog = page.getByRole("dialog");
  const preview = page.getByRole("region", { name: "Tried on the past" });
  const sessionKey = await chat.open();
  await studio.api("sessions", { sessionKey, mode: "ask" }, "PATCH");
  const pending = async () => (await studio.api("approvals?status=pending")).approvals;
  const commands = ["git init north", "git init south", "git init west"];
  const turn = runTurn(page, commands.map(shell).join("[[then]]"));
  for (const command of commands) {
    await expect.poll(async () => JSON.stringify(await pending()), { intervals: [100] }).toContain(command);
    await studio.api(`approvals/${(await pending())[0].id}/approve`, { scope: "once" });
  }
  await turn;

  await page.goto(`${studio.url}/settings/rules`);
  const suggestions = page.getByRole("region", { name: "Suggested rules" });
  await expect(suggestions).toContainText("It would have saved 3 approvals.");
  await button(suggestions, "Review…").click();
  await expect(dialog.getByLabel("Command or code")).toHaveValue(/^git init/);
  await expect(preview).toContainText("matched 3 of 3 recorded calls");
  await expectAccessible(page);
  await dialog.getByLabel("Command or code").fill("git init s*");
  await expect(preview.getByRole("listitem")).toHaveText([/git init south/]);
  await button(dialog, "Cancel").click();
  expect((await studio.api("rules")).rules).toEqual([]);

  await page.goto(`${studio.url}/budgets`);
  await button(page, "New budget").first().click();
  await dialog.getByLabel("Limit in tokens").fill("1");
  await expect(preview).toContainText("It would have stopped work 1 time.");
  await dialog.getByLabel("Limit in tokens").fill("1000000");
  await expect(preview).toContainText("It would never have stopped work.");
  expect((await studio.api("budgets")).budgets).toEqual([]);
});

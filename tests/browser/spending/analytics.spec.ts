import { readFileSync } from "node:fs";
import { expect, expectAccessible, folderToRemove, test } from "../support/studio";

test("a price is set, and the figures follow a turn live", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/analytics`);
  await expect(page.getByText("Nothing has happened yet")).toBeVisible();
  await page.getByRole("link", { name: "Set the prices" }).click();
  await page.getByRole("button", { name: "Set a price" }).click();
  await page.getByRole("combobox", { name: "Model" }).fill("scripted");
  await page.getByLabel("Input").fill("1000");
  await page.getByLabel("Output").fill("5000");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("row", { name: "scripted $1000 $5000 $1000 $1000" })).toBeVisible();
  await page.goBack();

  await studio.api("sessions/send", { message: `Tidy up ${folderToRemove().remove}` });
  await expect.poll(async () => (await studio.api("approvals")).approvals.length).toBe(1);
  await studio.api(`approvals/${(await studio.api("approvals")).approvals[0].id}/approve`, {});
  await expect(page.getByRole("row", { name: "scripted custom 1 240 $0.40" })).toBeVisible();
  await expect(page.getByRole("row", { name: "terminal 1 100%" })).toBeVisible();
  await expect(page.getByRole("link", { name: "$0.40 today" })).toBeVisible();
  await page.getByText("As a table").first().click();
  await expect(page.getByRole("region", { name: "Cost by model" }).getByRole("row")).toHaveCount(15);
  await expectAccessible(page);

  await page.goto(`${studio.url}/dashboard`);
  await expect(page.getByText("Hermes called terminal")).toBeVisible();
  await expect(page.getByText("240 in all")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("list", { name: "What cost most" }).getByRole("link", { name: "Tidy up" }).click();
  await page.getByRole("link", { name: "Open the chat" }).click();
  await expect(page).toHaveURL(/chat\//);
});

test("a bar opens down to one model call, and each level has an address", async ({ page, studio }) => {
  await studio.start();
  await studio.api("prices", { model: "scripted", input: 1000, output: 5000 });
  await studio.api("sessions/send", {
    message: 'Dredge [[tool terminal {"command": "true"}]][[then]][[say Dug.]]',
    wait: true,
  });
  await studio.api("sessions/send", { message: "Sound [[say Deep.]]", wait: true });
  await page.goto(`${studio.url}/analytics?days=7`);
  await expect(page.getByRole("region", { name: "Summary" })).toContainText(
    /You spent \$0.60, and nothing.*“Dredge.*cost most: \$0.40/,
  );

  const bars = page.getByRole("toolbar", { name: "Cost by model" }).getByRole("button");
  const crumbs = page.getByRole("navigation", { name: "Levels" }).getByRole("listitem");
  await bars.first().press("End");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/day=/);
  await expect.poll(() => bars.count()).toBeGreaterThan(20);
  await bars.and(page.getByRole("button", { name: /\$0\.[46]0/ })).click();
  await page.getByRole("list", { name: "What cost most" }).getByRole("link").first().click();
  await page.getByRole("list", { name: "Costliest turns" }).getByRole("link").click();
  await page.reload();
  await expect(crumbs).toHaveText([/Last 7 days/, /\d/, /–/, /Dredge/, /Dredge/]);
  const calls = page.getByRole("list", { name: "Model calls" }).getByRole("link");
  await expect(calls).toHaveText([/\$0.20/, /\$0.20/]);
  await expectAccessible(page);
  await calls.first().click();
  await expect(page.getByRole("combobox", { name: "Model call" })).toHaveValue("0");
  await expect(page.getByRole("combobox", { name: "Model call" }).getByRole("option")).toHaveCount(2);

  await page.goBack();
  await crumbs.first().getByRole("link").click();
  await expect(page).toHaveURL(/analytics\?days=7$/);
  await page.getByLabel("Last day").fill("2020-01-31");
  await expect(page).toHaveURL(/from=2020-01-31&to=2020-01-31/);
  await expect(page.getByText("Nothing was spent in this period.")).toBeVisible();
});

test("a budget holds a model without a price until it is marked as free, and list prices can be found", async ({
  page,
  studio,
}) => {
  const url = await studio.start();
  await studio.api("budgets", { scope: "global", period: "day", limitUsd: 5 });
  const { sessionKey } = await studio.api("sessions/send", { message: "[[say First.]]", wait: true });
  await studio.api("sessions/send", { sessionKey, message: "[[say Let through.]]" });
  await page.goto(`${url}/budgets`);
  await expect(page.getByText("scripted has no price, so 120 tokens are not counted")).toBeVisible();
  await expectAccessible(page);

  await page.goto(`${url}/chat/${sessionKey}`);
  await expect(page.getByText("no price known")).toBeAttached();
  await page.getByRole("button", { name: "Set a price" }).click();
  await expect(page.getByRole("dialog").getByRole("combobox", { name: "Model" })).toHaveValue("scripted");
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.getByRole("button", { name: "Mark as free" }).click();
  await expect(page.getByText("Let through.", { exact: true })).toBeVisible();

  await page.goto(`${url}/settings/prices`);
  await page.getByRole("searchbox", { name: "Find a list price" }).fill("openai gpt-4o");
  await expect(page.getByRole("row", { name: /^gpt-4o openai · window of 128,000 tokens \$/ })).toBeVisible();
  await expectAccessible(page);
});

for (const engine of ["SQLite", "Postgres"]) {
  test(`the console runs its examples on ${engine}, and draws, saves and exports a query`, async ({ page, studio }) => {
    await page.goto(`${await studio.start(engine === "Postgres" ? studio.onPostgres() : {})}/sql`);
    await studio.api("tasks", { title: "=1+1" });
    await expect(page.getByText(`${engine}'s dialect`)).toBeVisible();
    for (const example of await page
      .getByRole("heading", { name: "Examples" })
      .locator("../..")
      .getByRole("button")
      .all()) {
      const [answer] = await Promise.all([page.waitForResponse("**/analytics/sql"), example.click()]);
      expect(answer.status()).toBe(200);
    }
    const run = async (sql) => {
      await expect(page.getByRole("button", { name: "Run" })).toBeEnabled();
      await page.getByRole("textbox", { name: "Query" }).fill(sql);
      await page.keyboard.press("Control+Enter");
    };
    await run("SELECT * FROM secrets");
    await expect(page.getByRole("alert")).toContainText("secrets is not one of the analytics views");
    await run("SELECT title, 7 AS n FROM analytics_tasks");
    await expect(page.getByRole("row", { name: "=1+1 7" })).toBeVisible();
    await page.getByLabel("Show as").selectOption("Bars");
    await expect(page.locator(".recharts-bar-rectangle")).toHaveCount(1);
    await expectAccessible(page);
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "CSV" }).click(),
    ]);
    expect(readFileSync(await file.path(), "utf8")).toBe(`\ufeff"title","n"\r\n"'=1+1",7\r\n`);

    await page.getByRole("button", { name: "Save" }).click();
    await page.getByLabel("Name").fill("Mine");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("dialog")).toHaveCount(0);
    await page.reload();
    await page.getByRole("button", { name: "Mine", exact: true }).click();
    await expect(page.getByRole("row", { name: "=1+1 7" })).toBeVisible();
  });
}

import { existsSync } from "node:fs";
import { button, card, expect, expectAccessible, folderToRemove, goTo, test } from "../support/studio";

test("a job is scheduled in words, watched as it runs, approved, and shows its failed delivery", async ({
  page,
  studio,
}) => {
  const { folder, remove } = folderToRemove();
  const dialog = page.getByRole("dialog");
  const url = await studio.start();
  await page.goto(`${url}/jobs`);
  await page.getByRole("link", { name: "Channels" }).click();
  await button(page, "New channel").click();
  await dialog.getByRole("radio", { name: "Webhook" }).check();
  await dialog.getByLabel("Name").fill("Harbour");
  await dialog.getByLabel("Address").fill(`${url}/api/nowhere`);
  await button(dialog, "Save").click();
  await button(page, "Send a test").click();
  await expect(page.getByRole("article", { name: "Harbour" })).toContainText("404");

  await goTo(page, "Schedules");
  await button(page, "New job").click();
  await dialog.getByLabel("Name").fill("Tides");
  await dialog.getByLabel("Prompt").fill(`${remove}[[then]][[say **High** water.]]`);
  const times = dialog.getByRole("status", { name: "The next times" });
  await dialog.getByRole("radio", { name: "Words or cron" }).check();
  await dialog.getByLabel("Schedule").fill("0 25 * * *");
  await expect(times).toContainText("The hour is “25”");
  await dialog.getByLabel("Time zone").fill("Asia/Tokyo");
  await dialog.getByLabel("Schedule").fill("30 6 29 2 *");
  await expect(times).toContainText("At 06:30, on day 29 of the month, only in February");
  await expect(times.getByRole("listitem")).toHaveText(Array(5).fill(/Feb 29, .*06:30 GMT\+9/));
  await dialog.getByLabel("Harbour").check();
  await expectAccessible(page);
  await button(dialog, "Save").click();

  await button(page, "Run now").click();
  await button(card(page), "Approve once").click();
  const runs = page.getByRole("list", { name: "Runs" });
  await expect(runs.locator("strong").last()).toHaveText("High");
  expect(existsSync(folder)).toBe(false);
  await expect(runs).toContainText(/Succeeded.*tokens/);
  await expect(runs).toContainText("Not delivered to Harbour.");
  await expect(page.getByRole("navigation", { name: "Jobs" })).toContainText("1 not delivered");
  await expectAccessible(page);

  await button(page, "Pause").click();
  await button(page, "Change the job").click();
  await dialog.getByLabel("Preset").selectOption("Every 6 hours");
  await button(dialog, "Save").click();
  await expect(page.getByRole("region", { name: "Tides" })).toContainText(/Paused.*every 6 hours/);
  await button(page, "Delete the job").click();
  await button(dialog, "Delete").click();
  await expect(page.getByText("No jobs yet")).toBeVisible();
  await expect(runs).toContainText("Tides");
});

test("a turn becomes a job, a phrase becomes days and a time, and a failed step is not green", async ({
  page,
  studio,
}) => {
  await studio.start();
  const message = 'Check the gauge [[tool terminal {"command": "exit 3"}]][[then]][[say All is well.]]';
  const attachments = [{ name: "gauge.txt", dataUrl: "data:text/plain;base64,aGk=" }];
  const { sessionKey, runId } = await studio.api("sessions/send", {
    message,
    attachments,
    agentId: "builtin-ada",
    wait: true,
  });
  const dialog = page.getByRole("dialog");
  const times = dialog.getByRole("status", { name: "The next times" });
  await page.goto(`${studio.url}/jobs?from=${sessionKey}&turn=${runId}`);
  await expect(dialog.getByLabel("Prompt").first()).toHaveValue(message);
  await expect(dialog.getByLabel("Done by")).toHaveValue("agent/builtin-ada");
  await expect(dialog).toContainText("These are left out: gauge.txt");

  await dialog.getByRole("radio", { name: "Words or cron" }).check();
  await dialog.getByLabel("Schedule").fill("every weekday at 7am");
  await expect(times).toContainText("At 07:00, Monday through Friday");
  await expect(button(dialog, "Save")).toBeInViewport({ ratio: 1 });
  await button(dialog, "Save").click();
  await button(page, "Change the job").click();
  await expect(dialog.getByLabel("At", { exact: true })).toHaveValue("07:00");
  await dialog.getByLabel("Wednesday").uncheck();
  await dialog.getByLabel("At", { exact: true }).fill("18:30");
  await dialog.getByRole("radio", { name: "Monthly" }).check();
  await expect(times).toContainText("At 18:30, on day 1");
  await dialog.getByRole("radio", { name: "Days" }).check();
  await expectAccessible(page);
  await button(dialog, "Save").click();
  await expect.poll(async () => (await studio.api("hermes-jobs")).jobs[0].schedule_display).toBe("30 18 * * 1,2,4,5");

  await button(page, "Run now").click();
  await expect(page.getByRole("navigation", { name: "Jobs" })).toContainText("1 step failed");
  await page.reload();
  await expect(page.getByRole("list", { name: "Runs" })).toContainText(/1 step failed.*All is well.*terminal/s);
  await expect(page.getByText("Succeeded")).toHaveCount(0);
});

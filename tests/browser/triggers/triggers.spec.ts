import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { button, expect, expectAccessible, goTo, replies, test } from "../support/studio";

test("a trigger is made, called with its secret, filters, and sends a delivery again", async ({ page, studio }) => {
  const dialog = page.getByRole("dialog");
  await page.goto(await studio.start());
  await goTo(page, "Schedules", "Triggers");
  await button(page, "New trigger").click();
  await dialog.getByLabel("Name").fill("Triage");
  await dialog.getByRole("textbox", { name: "Prompt" }).fill("[[say Looked at it.]] {{title");
  await button(dialog, "Add a filter").click();
  await dialog.getByLabel("Field").fill("action");
  await dialog.getByLabel("Value").fill("opened");
  await expectAccessible(page);
  await button(dialog, "Save").click();
  await expect(dialog.getByRole("alert")).toContainText("double brace");
  await dialog.getByRole("textbox", { name: "Prompt" }).fill("[[say Looked at it.]] {{title}}");
  await button(dialog, "Save").click();

  await expect(dialog).toContainText("It is shown only now");
  const [secret, url] = await dialog.locator("code").allTextContents();
  await button(dialog, "Close").click();
  const body = JSON.stringify({ action: "closed", title: "<b>Empty</b> table" });
  expect((await fetch(url, { method: "POST", headers: { authorization: `Bearer ${secret}` }, body })).status).toBe(202);
  const deliveries = page.getByRole("list", { name: "Deliveries" });
  await expect(deliveries).toContainText(/Filtered out.*did not pass the filter on action/);

  await button(page, "Change the trigger").click();
  await button(dialog, "Remove the filter").click();
  await button(dialog, "Save").click();
  await button(deliveries, "Send again").click();
  await deliveries.getByText("What arrived, and why").click();
  await expect(deliveries).toContainText(/Started.*<b>Empty<\/b> table.*You sent a delivery to “Triage” again/);
  await expectAccessible(page);
  await deliveries.getByRole("link", { name: "Open the chat" }).click();
  await expect(replies(page)).toHaveText("Looked at it.");
});

test("a card that enters a column sets off its trigger", async ({ page, studio }) => {
  const dialog = page.getByRole("dialog");
  await page.goto(`${await studio.start()}/triggers`);
  await button(page, "New trigger").click();
  await dialog.getByLabel("Name").fill("Second look");
  await dialog.getByRole("combobox", { name: "When" }).selectOption("A card enters a column");
  await dialog.getByRole("textbox", { name: "Prompt" }).fill("Check {{card.title}}");
  await dialog.getByRole("combobox", { name: "Start", exact: true }).selectOption("A card");
  await button(dialog, "Save").click();
  await expect(page.getByRole("region", { name: "Second look" })).toContainText("A card enters Review");

  await studio.api("tasks", { title: "Tides", column: "review" });
  await page.getByRole("link", { name: "Open the card" }).click();
  await expect(page.getByRole("dialog")).toContainText("Second look: “Tides”");
});

test("a webhook is tested, shows a failing delivery, and goes on when that is skipped", async ({ page, studio }) => {
  const receiver = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    response.writeHead(body.includes("Poison") ? 500 : 204).end();
  }).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  const dialog = page.getByRole("dialog");
  await page.goto(`${await studio.start()}/webhooks`);
  await button(page, "New webhook").click();
  await dialog.getByLabel("Address").fill(`http://127.0.0.1:${(receiver.address() as AddressInfo).port}/in`);
  await dialog.getByLabel("A card is created").check();
  await expectAccessible(page);
  await button(dialog, "Save").click();
  await expect(dialog).toContainText("whsec_");
  await button(dialog, "Close").click();

  await button(page, "Send a test").click();
  const deliveries = page.getByRole("list", { name: "Deliveries" }).getByRole("listitem");
  await expect(deliveries).toHaveText([/Delivered.*A test/]);
  for (const title of ["Poison", "Fine"]) await studio.api("tasks", { title });
  await expect(deliveries.first()).toContainText(/Not delivered yet.*status 500/);
  await expectAccessible(page);
  await button(page, "Skip it").click();
  await expect(deliveries).toHaveText([/Delivered.*A card is created/, /Skipped/, /A test/]);
  receiver.close();
});

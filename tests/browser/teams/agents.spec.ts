import { expect, expectAccessible, replies, say, test } from "../support/studio";

test("an agent is found, duplicated, talked to, changed, deleted, and still there in the past", async ({
  page,
  studio,
}) => {
  await page.goto(`${await studio.start()}/agents`);
  const cards = page.getByRole("article");
  const dialog = page.getByRole("dialog");
  const act = async (name, action) => {
    await page.getByRole("button", { name: `Actions for ${name}` }).click();
    await page.getByRole("menuitem", { name: action }).click();
  };
  await expect(cards).toHaveCount(8);
  await page.getByRole("searchbox").fill("FIREWALL");
  await expect(cards.getByRole("heading")).toHaveText(["Nova"]);
  await act("Nova", "Duplicate");
  await expect(dialog.getByLabel("Name")).toHaveValue("Copy of Nova");
  await dialog.getByLabel("Name").fill("Warden");
  await dialog.getByRole("radio", { name: "Teal" }).check();
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(cards.getByRole("heading")).toHaveText(["Warden", "Nova"]);
  const made = (await studio.api("agents")).agents.at(-1);
  expect(made).toMatchObject({ color: "text-teal-400", roleLabel: "Security Specialist", emoji: "🛡️" });

  await page.getByRole("button", { name: "Chat with Warden" }).click();
  await say(page, "first");
  await expect(replies(page)).toHaveText(["echo: first"]);
  await page.reload();
  const persona = page.getByRole("combobox", { name: "Agent", exact: true });
  await expect(persona).toHaveValue(made.id);
  await persona.selectOption("");
  await expect.poll(async () => (await studio.api("sessions")).sessions[0].agentId).toBe(null);
  await say(page, "second");
  await expect(replies(page)).toHaveText(["echo: first", "echo: second"]);
  const { events, head } = await studio.api("log?type=run.requested");
  expect(events.map(({ payload }) => payload.prompt.agent)).toEqual([made.id, undefined]);

  await page.keyboard.press("Control+6");
  await act("Warden", "Edit agent");
  await dialog.getByLabel("Role").fill("Night watch");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(cards.first()).toContainText("Night watch");
  await act("Warden", "Delete");
  await dialog.getByRole("button", { name: "Delete" }).click();
  await expect(cards).toHaveCount(8);
  await page.goto(`${studio.url}/agents?at=${head}`);
  await expect(page.getByRole("article", { name: "Warden" })).toContainText("Security Specialist");
  await expect(page.getByRole("main").getByRole("button", { name: /^(New agent|Actions for)/ })).toHaveCount(0);
});

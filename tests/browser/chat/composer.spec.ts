// Writing a message: suggestions, pastes, quotations, recall, skills and the phone's controls.

import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { button, composer, expect, expectAccessible, promptsWith, replies, rig, say, test } from "../support/studio";

test("a suggestion, a long paste, a quotation and an earlier message all reach the composer", async ({
  page,
  context,
  studio,
}) => {
  const marker = randomUUID();
  const long = `${marker}\n${"a line\n".repeat(80)}`;
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto(`${await studio.start()}/chat`);
  await page.getByRole("button", { name: /^Look through my workspace/ }).click();
  await expect(composer(page)).toHaveValue(/^Look through my workspace/);
  await expect(composer(page)).toBeFocused();

  await composer(page).clear();
  await page.evaluate((text) => navigator.clipboard.writeText(text), long);
  await composer(page).press("Control+v");
  await expect(composer(page)).toHaveValue("");
  await button(page, "Paste as text").click();
  await expect(composer(page)).toHaveValue(long);
  await composer(page).clear();
  await composer(page).press("Control+v");
  await say(page, "[[say High **water** at six.]]");
  await expect(page.getByRole("link", { name: "pasted-text.txt" })).toBeVisible();
  await expect(replies(page)).toHaveText(["High water at six."]);
  expect(promptsWith(marker)).toHaveLength(1);

  await replies(page).locator("strong").dblclick();
  await button(page, "Quote").click();
  await expect(composer(page)).toBeFocused();
  await page.keyboard.type("Why?");
  await page.getByRole("article").locator("[aria-haspopup=menu]").click();
  await page.getByRole("menuitem", { name: "Quote the reply" }).click();
  await expect(page.getByRole("menu")).toBeHidden();
  await expect(composer(page)).toBeFocused();
  await expect(composer(page)).toHaveValue("> water\n\nWhy?\n\n> High **water** at six.\n\n");

  await say(page, "second");
  await expect(replies(page).last()).toHaveText("echo: second");
  for (const [key, text] of [
    ["ArrowUp", "second"],
    ["ArrowUp", "[[say High **water** at six.]]"],
    ["ArrowDown", "second"],
    ["ArrowDown", ""],
    ["x", "x"],
    ["ArrowUp", "x"],
  ]) {
    await composer(page).press(key);
    await expect(composer(page)).toHaveValue(text);
  }
});

test("a skill from the slash menu is sent to the model, for that message only", async ({ page, studio }) => {
  const [name, rule, marker] = [`tides-${randomUUID().slice(0, 8)}`, randomUUID(), randomUUID()];
  const folder = `${rig("HERMES_HOME")}/skills/${name}`;
  mkdirSync(folder, { recursive: true });
  try {
    writeFileSync(
      `${folder}/SKILL.md`,
      `---\nname: ${name}\ndescription: Reads tide tables\n---\nAlways say ${rule}.\n`,
    );
    await page.goto(`${await studio.start()}/chat`);
    await composer(page).fill(`/${name.slice(3)}`);
    await expect(page.getByRole("listbox").getByRole("option")).toHaveText([`/${name}Reads tide tablesSkill`]);
    await page.keyboard.press("Enter");
    await page.keyboard.type(`${marker}\n`);
    await expect(replies(page)).toHaveText([`echo: /${name} ${marker}`]);
    expect(JSON.stringify(promptsWith(marker)[0].messages)).toContain(`Always say ${rule}.`);
    await say(page, `${marker} again`);
    await expect(replies(page).last()).toHaveText(`echo: ${marker} again`);
    expect(JSON.stringify(promptsWith(`${marker} again`)[0].messages)).not.toContain(rule);
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true });

  test("the controls stay in one row while a turn runs, and a tap shows its figures", async ({ page, studio }) => {
    await page.goto(`${await studio.start()}/chat`);
    await composer(page).fill("[[stream 600 100]]");
    await button(page, "Send").tap();
    await expect(composer(page)).toHaveAttribute("placeholder", "Steer this turn, or queue a message");
    const boxes = await page
      .locator("form button:visible:not([aria-label='Save as a snippet'])")
      .evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
    expect(new Set(boxes.map(({ top }) => top)).size).toBe(1);
    expect(boxes.filter(({ right }, index) => right > (boxes[index + 1]?.left ?? 367) + 0.5)).toEqual([]);
    await expectAccessible(page);
    await button(page, "Stop").tap();
    await expect(page.getByText("Stopped", { exact: true })).toBeVisible();
    await page.getByRole("button", { name: /^Model, tokens and cost/ }).tap();
    await expect(page.getByRole("tooltip")).toBeVisible();
  });
});

import { button, expect, expectAccessible, replies, say, test } from "../support/studio";

test("a table is copied, a diagram zooms from the keyboard, and footnotes lead there and back", async ({
  page,
  context,
  studio,
}) => {
  const text = [
    "Tides[^t] of H<sub>2</sub>O, ==today==.",
    "> [!WARNING]\n> Mind the mud.",
    "- [x] Read\n- [ ] Draw",
    "<details><summary>More</summary>\n\nHidden <script>1</script>\n</details>",
    "React هي مكتبة لبناء الواجهات",
    "| Port | Sum |\n|---|---|\n| Dover, Kent | =1+1 |",
    "```mermaid\ngraph LR\nA --> B\n```",
    "[^t]: The Moon does it.",
  ];
  const reply = replies(page);
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto(`${await studio.start()}/chat`);
  await say(page, `[[say ${text.join("\n\n")}\n]]`);

  await button(reply, "Footnote 1").click();
  await expect(reply.getByRole("listitem").filter({ hasText: "The Moon" })).toBeFocused();
  await button(reply, "Back to mark 1 in the text").click();
  await expect(button(reply, "Footnote 1")).toBeFocused();
  await expect(reply.getByRole("note")).toHaveText("WarningMind the mud.");
  await expect(reply.getByRole("img", { name: "Done" })).toBeVisible();
  await expect(reply.getByText("React")).toHaveCSS("direction", "rtl");
  await reply.getByText("More").click();
  await expect(reply.getByText("Hidden <script>1</script>")).toBeVisible();

  await button(reply, "Copy the table").click();
  await page.getByRole("menuitem", { name: "Copy as CSV" }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(`Port,Sum\r\n"Dover, Kent",'=1+1`);

  const diagram = reply.getByRole("img", { name: "Diagram" });
  const box = () => diagram.evaluate((image) => image.getBoundingClientRect().toJSON());
  const fitted = await box();
  await button(reply, "Zoom in (+)").press("+");
  await expect.poll(async () => (await box()).width).toBeCloseTo(fitted.width * 1.5);
  const zoomed = await box();
  await page.keyboard.press("ArrowRight");
  await expect.poll(async () => (await box()).x).toBeCloseTo(zoomed.x - 60);
  await page.keyboard.press("0");
  await expect.poll(async () => (await box()).x).toBeCloseTo(fitted.x);
  await expectAccessible(page);
});

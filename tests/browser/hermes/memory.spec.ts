import {
  append,
  button,
  composer,
  expect,
  expectAccessible,
  goTo,
  promptsWith,
  replies,
  rig,
  say,
  test,
} from "../support/studio";

test("memory is edited beside the agent, a conflict is shown, and a change is undone", async ({ page, studio }) => {
  await page.goto(`${await studio.startAtHome({ "memories/MEMORY.md": "Likes tea" })}/dashboard`);
  await expect(page.getByText("No skills are installed")).toBeVisible();
  await goTo(page, "Agents", "Memory");
  await page.getByRole("button", { name: /MEMORY\.md/ }).click();
  await expect(page.getByText("9 of 2,200 characters")).toBeVisible();
  await append(page, " and cake?");
  studio.write("memories/MEMORY.md", "Likes tea\n§\nHas a cat");
  await expect(page.getByRole("alert").getByText("This file has changed since you began")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Overwrite").click();
  await expect.poll(() => studio.read("memories/MEMORY.md")).toBe("Likes tea and cake?");

  await page.getByRole("radio", { name: "Revisions" }).last().check();
  await page.getByText("Changed by another program").click();
  await expect(page.getByText("+Has a cat")).toBeVisible();
  await button(page, "Restore this revision").click();
  await page.getByRole("radio", { name: "Edit" }).check();
  await expect(page.locator(".view-lines")).toContainText("Has a cat");

  await page.getByRole("radio", { name: "Revisions" }).last().check();
  await page.getByText("Restored by you").click();
  await button(page, "Undo this change").first().click();
  await expect.poll(() => studio.read("memories/MEMORY.md")).toBe("Likes tea and cake?");
  studio.write("memories/MEMORY.md", "Likes tea\n§\nHas a cat");

  await page.getByRole("button", { name: /persona\.md/ }).click();
  await append(page, "You are Quill.");
  await page.keyboard.press("Control+s");
  await expect.poll(() => studio.read("persona.md")).toBe("You are Quill.");
  await page.getByRole("searchbox", { name: "Search memory" }).fill("CAT");
  await expect(page.getByRole("button", { name: /Has a cat.*MEMORY\.md:3/ })).toBeVisible();
});

test("wikilinks lead from page to page, and the graph is searched, clicked and dragged", async ({ page, studio }) => {
  const url = await studio.startAtHome({
    "knowledge/index.md": "See [[Plan|the plan]] and [[Gone]].",
    "knowledge/work/plan.md": "---\ntitle: Launch\ntype: project\ntags: [work]\n---\nShip soon.",
    "knowledge/alone.md": "Solitude",
    "SOUL.md": "Remember [[plan]].",
  });
  await page.goto(`${url}/memory?path=SOUL.md`);
  await page.locator(".view-lines .wikilink", { hasText: "plan" }).click({ modifiers: ["Control"] });
  await expect(page.getByRole("heading", { name: "Launch" })).toBeVisible();
  await button(page.getByRole("region", { name: "Linked from" }), "index").click();
  await expect(page.getByTitle("No page has this name").first()).toHaveText("Gone");
  await expectAccessible(page);
  await button(page, "the plan").click();
  await page.getByRole("combobox", { name: "Tag" }).selectOption("work");
  await expect(page.getByRole("button", { name: /alone/ })).toBeHidden();

  await page.getByRole("radio", { name: "Graph" }).check();
  await expect(page.getByRole("img", { name: /Notes: 4 · Links: 2/ })).toHaveAttribute("data-drawn", "4");
  await page.getByRole("searchbox").fill("solitude");
  const graph = page.getByRole("img", { name: /Notes: 1 · Links: 0/ });
  const heading = page.getByRole("heading", { name: "alone" });
  await expect(async () => {
    await graph.click();
    await expect(heading).toBeVisible({ timeout: 300 });
  }).toPass();
  await button(page, "Close").click();
  await graph.dragTo(graph, { targetPosition: { x: 100, y: 100 } });
  await graph.click({ position: { x: 100, y: 100 } });
  await expect(heading).toBeVisible();
  await button(page, "Chat about it").click();
  await composer(page).press("Enter");
  await expect(replies(page)).toContainText("Solitude");
});

test("a page is written, and its relative link leads to another", async ({ page, studio }) => {
  await page.goto(`${await studio.startAtHome({ "knowledge/Old roses.md": "Prune in winter." })}/memory?tab=knowledge`);
  await button(page, "New page").click();
  await page.getByRole("textbox", { name: "Name" }).fill("garden/plan");
  await page.keyboard.press("Enter");
  await page.locator(".view-lines").click();
  await page.keyboard.insertText("See [the roses](../Old%20roses.md)");
  await page.keyboard.press("Control+s");
  await expect.poll(() => studio.read("knowledge/garden/plan.md")).toContain("the roses");
  await button(page, "Read").click();
  await button(page, "the roses").click();
  await expect(page.getByText("Prune in winter.")).toBeVisible();
});

test("a correction and an applied pattern reach the model", async ({ page, studio }) => {
  const url = await studio.startAtHome();
  const marker = crypto.randomUUID();
  await studio.api("sessions", { label: "Reports" });
  await page.goto(`${url}/patterns`);
  for (const [kind, text] of [
    ["Correction", "Never use tabs"],
    ["Pattern", "Answer in a table"],
  ]) {
    await button(page, "Add").first().click();
    await page.getByRole("radio", { name: kind }).check();
    await page.getByRole("textbox", { name: "Text" }).fill(text);
    await button(page, "Save").click();
    await expect(page.getByRole("article").filter({ hasText: text })).toBeVisible();
  }
  await page.getByRole("combobox", { name: "Apply to a chat" }).selectOption("Reports");
  await expectAccessible(page);
  await page.getByRole("main").getByRole("link", { name: "Reports" }).click();
  await say(page, marker);
  await expect(replies(page)).toContainText(marker);
  expect(promptsWith(marker)[0].messages[0].content).toMatch(/Answer in a table[\s\S]*Never use tabs/);
});

test("with a remote gateway, the screens of the home say that there is none", async ({ page, studio }) => {
  const url = await studio.start({
    HERMES_HOME: `${studio.folder}/absent`,
    HERMES_API_URL: rig("HERMES_API_URL"),
    HERMES_API_TOKEN: rig("HERMES_API_TOKEN"),
  });
  for (const screen of ["memory", "patterns", "skills", "files", "logs", "profiles", "settings/mcp", "hermes-boards"]) {
    await page.goto(`${url}/${screen}`);
    await expect(page.getByText("There is no Hermes home on this machine")).toBeVisible();
  }
});

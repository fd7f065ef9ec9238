import { button, expect, expectAccessible, test } from "../support/studio";

test("each clash of an upload is decided alone, and what is replaced or deleted comes back", async ({
  page,
  studio,
}) => {
  const old = { "workspace/a.txt": "old", "workspace/b.txt": "old", "workspace/c.txt": "old" };
  await page.goto(`${await studio.startAtHome(old)}/files`);
  const dialog = page.getByRole("dialog");
  const chooser = page.waitForEvent("filechooser");
  const read = (...names: string[]) => names.map((name) => studio.read(`workspace/${name}.txt`));
  await button(page, "Upload").click();
  await (await chooser).setFiles(
    [..."abcd"].map((name) => ({ name: `${name}.txt`, mimeType: "text/plain", buffer: Buffer.from("new") })),
  );
  await expect(dialog.getByRole("radiogroup")).toHaveCount(3);
  await dialog.getByRole("radiogroup", { name: "a.txt" }).getByLabel("Replace").check();
  await dialog.getByRole("radiogroup", { name: "b.txt" }).getByLabel("Skip").check();
  await expectAccessible(page);
  await page.route("**/api/files?*", (route) =>
    route.request().method() === "POST" ? route.fetch().then(() => route.abort()) : route.fallback(),
  );
  await button(dialog, "Upload").click();
  await expect(dialog.getByRole("alert")).toContainText("cannot be reached");
  await page.unrouteAll();
  expect(read("c (2)")).toEqual(["new"]);
  await button(dialog, "Upload").click();
  await expect(dialog).toBeHidden();
  expect(read("a", "b", "c", "c (2)", "c (3)", "d")).toEqual(["new", "old", "old", "new", undefined, "new"]);
  await button(page, "Undo").click();
  await expect.poll(() => read("a")).toEqual(["old"]);

  await button(page, "Actions for b.txt").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button(dialog, "Delete").click();
  await button(page, "Undo").click();
  await expect.poll(() => read("b")).toEqual(["old"]);

  await button(page, "Trash").click();
  const trash = page.getByRole("region", { name: "Trash" });
  await expect(trash).toContainText(/30 days.*1GB.*a\.txt.*Replaced/);
  await expectAccessible(page);
  await button(trash, "Restore").click();
  await button(dialog, "Replace").click();
  await expect.poll(() => read("a")).toEqual(["new"]);
  await button(trash, "Empty the trash").click();
  await button(dialog, "Empty the trash").click();
  await expect(page.getByText("The trash is empty")).toBeVisible();
});

test("restoring the config asks before it loses a secret", async ({ page, studio }) => {
  await studio.startAtHome({ "config.yaml": "model:\n  default: a\n" });
  await studio.api(
    "hermes-config",
    { mcp_servers: { hub: { command: "hub", env: { HUB_TOKEN: "hunter2" } } } },
    "PATCH",
  );
  await page.goto(`${studio.url}/settings/hermes`);
  await page.getByText("As Studio first found it").click();
  await button(page, "Restore this revision").click();
  await expect(page.getByRole("dialog")).toContainText("mcp_servers.hub.env.HUB_TOKEN");
  expect(studio.read("config.yaml")).toContain("hunter2");
  await button(page, "Restore without them").click();
  await expect.poll(() => studio.read("config.yaml")).toBe("model:\n  default: a\n");
});

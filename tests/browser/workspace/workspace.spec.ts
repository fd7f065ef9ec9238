import { rmSync } from "node:fs";
import { append, button, expect, expectAccessible, test } from "../support/studio";

test("files are found, edited, made, renamed, uploaded and deleted", async ({ page, studio }) => {
  const url = await studio.startAtHome({ "workspace/src/main.rs": "// first\nfn main() {}\n" });
  await studio.api("sessions", {});
  await page.addInitScript(() =>
    localStorage.setItem("hermes-studio.preferences", '{"editorMinimap": true, "editorFontSize": 17}'),
  );
  await page.goto(`${url}/files`);
  await expect(page.getByRole("button", { name: /^src/ })).toBeVisible();
  await page.keyboard.press("Control+p");
  await page.getByRole("combobox").fill("smain");
  await page.getByRole("option", { name: "src/main.rs" }).click();
  await expect(page.locator(".view-lines span span", { hasText: /^fn$/ })).toHaveCSS("font-size", "17px");
  await expect(page.locator(".minimap canvas").first()).toBeVisible();
  await page.locator(".view-lines").click();
  await page.keyboard.press("Control+g");
  await page.keyboard.type("2\n");
  await page.keyboard.type("pub ");
  await page.keyboard.press("Control+s");
  await expect.poll(() => studio.read("workspace/src/main.rs")).toBe("// first\npub fn main() {}\n");
  await expect(page.getByText("Unsaved changes")).toBeHidden();
  await expectAccessible(page);

  await append(page, "mine");
  studio.write("workspace/src/main.rs", "theirs\n");
  await page.keyboard.press("Control+s");
  await button(page, "Discard mine").click();
  await expect(page.locator(".view-lines")).toHaveText("theirs");

  rmSync(`${studio.folder}/home/workspace/src/main.rs`);
  await expect(page.getByText("This file has been deleted or moved")).toBeVisible({ timeout: 15_000 });
  await button(page, "Save it again").click();
  await expect.poll(() => studio.read("workspace/src/main.rs")).toBe("theirs\n");

  await button(page, "New file").click();
  await page.getByRole("textbox", { name: "Path" }).fill("notes/a.txt");
  await page.keyboard.press("Enter");
  await button(page, "Actions for notes").click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.getByRole("textbox", { name: "Path" }).fill("笔记");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "笔记/a.txt" })).toBeVisible();

  const chooser = page.waitForEvent("filechooser");
  await button(page, "Upload").click();
  const picture = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><script>throw 1</script></svg>';
  await (await chooser).setFiles({ name: "dot.svg", mimeType: "image/svg+xml", buffer: Buffer.from(picture) });
  await page.getByRole("button", { name: /^dot\.svg/ }).click();
  await expect(page.getByRole("img", { name: "dot.svg" })).toHaveJSProperty("naturalWidth", 40);
  await page.keyboard.press("Control+Shift+f");
  await page.getByRole("combobox").fill("THEIRS");
  await page.getByRole("option", { name: /main\.rs:1/ }).click();
  await button(page, "Actions for src").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page.getByText("Choose a file")).toBeVisible();
  expect(studio.read("workspace/src/main.rs")).toBeUndefined();
});

test("a terminal keeps its keys, its size and its scrollback through a reload and a flood", async ({
  page,
  studio,
  context,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto(`${await studio.startAtHome({}, { SHELL: "/bin/bash" })}/terminal`);
  await button(page, "Open a terminal").click();
  const screen = page.locator(".xterm-rows");
  await expect(screen).toContainText(/[$#]/);
  await page.keyboard.type("yes | head -c 3000000; printf '\\e[38;2;255;128;0mhue-%s\\e[0m\\n' $((6*7)) wrong");
  for (const key of ["Control+b", "Control+b", "Control+k", "Enter"]) await page.keyboard.press(key);
  await expect(screen.getByText("hue-42")).toHaveCSS("color", "rgb(255, 128, 0)");
  await page.reload();
  await expect(screen).toContainText("hue-wro");
  await expectAccessible(page);

  const word = await screen.getByText("hue-42").boundingBox();
  await page.mouse.dblclick(word.x + 5, word.y + 5);
  await page.keyboard.press("Control+Shift+c");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("hue-42");
  await page.keyboard.type("clear; echo pasted-");
  await page.keyboard.press("Control+Shift+v");
  await expect(screen).toContainText("echo pasted-hue-42");
  await page.keyboard.press("Enter");

  await page.getByRole("link", { name: "Work", exact: true }).click();
  await page.keyboard.press("Control+`");
  await expect(page.getByRole("region", { name: "Terminal" })).toContainText("pasted-hue-42");
  await page.keyboard.type("echo rows-$(stty size | cut -d' ' -f1)\n");
  await expect(screen).toContainText(`rows-${await screen.locator("> div").count()}`);
  await page.keyboard.press("Control+Shift+t");
  await button(page, "Close Terminal 2").click();
  await button(page.getByRole("dialog"), "Close").click();
  // Behind the dialog, every tab counts as hidden.
  await expect(button(page, "Terminal 1")).toBeVisible();
  await expect(button(page, "Terminal 2")).toBeHidden();
  expect((await studio.api("terminals")).terminals).toHaveLength(1);
});

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import {
  button,
  card,
  composer,
  expect,
  expectAccessible,
  folderToRemove,
  promptsWith,
  replies,
  rig,
  say,
  sessions,
  test,
} from "../support/studio";

test("Enter twice during a slow upload makes one turn, and the next draft is kept", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/chat`);
  let release = () => {};
  const slow = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/api/sessions/send", (route) => slow.then(() => route.continue()));
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("milk") });
  await say(page, "[[say Read it.]]");
  await composer(page).press("Enter");
  await composer(page).fill("a new draft");
  await expect(page.getByText("Sending…")).toBeVisible();
  release();

  await expect(replies(page)).toHaveText(["Read it."]);
  await expect(page.getByRole("link", { name: "notes.txt" })).toHaveCount(1);
  await expect(composer(page)).toHaveValue("a new draft");
  expect((await studio.api("log?type=run.requested")).events).toHaveLength(1);
  await page.reload();
  await expect(composer(page)).toHaveValue("a new draft");
});

test("a message whose answer was lost is kept, and trying again does not run it twice", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/chat`);
  // A stream that connected after the failure would have the message sent again by itself.
  await expect(composer(page)).toBeVisible();
  await studio.api("sessions", { label: "Heard through the stream" });
  await expect(sessions(page)).toContainText("Heard through the stream");
  await page.route("**/api/sessions/send", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await say(page, "only once");
  await page
    .getByRole("alert")
    .filter({ hasText: "The message was not sent" })
    .getByRole("button", { name: "Try again" })
    .click();

  await expect(replies(page)).toHaveText(["echo: only once"]);
  expect((await studio.api("log?type=run.requested")).events).toHaveLength(1);
});

test("Enter that confirms a word in an input method sends nothing", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/chat`);
  await composer(page).fill("你好");
  await composer(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await composer(page).press("Shift+Enter");
  await expect(composer(page)).toHaveValue("你好\n");

  // Safari ends the composition first.
  const confirm = (field) =>
    field.evaluate((element) =>
      element.dispatchEvent(
        new KeyboardEvent("keydown", { key: "Enter", keyCode: 229, bubbles: true, cancelable: true }),
      ),
    );
  await confirm(composer(page));
  await expect(composer(page)).toHaveValue("你好\n");
  await composer(page).press("Enter");
  await page.getByRole("button", { name: "Chat actions" }).click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.getByRole("textbox", { name: "Name" }).fill("记忆");
  expect(await confirm(page.getByRole("textbox", { name: "Name" })), "the form's own Enter is cancelled").toBe(false);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("记忆");
});

test("Markdown is rendered and coloured, and an agent's HTML, images and links do nothing", async ({
  page,
  studio,
}) => {
  await page.goto(`${await studio.start()}/chat`);
  const markdown = [
    "**Bold** <img src=x onerror=alert(1)> ![pixel](https://example.com/p.png)",
    "[script](javascript:alert(1)) [own](/api/send-stream?message=hi)",
    "| a | b |\n|---|---|\n| 1 | 2 |",
    '```rust\nfn main() { println!("hi"); }\n```',
  ];
  await say(page, `[[say ${markdown.join("\n\n")}\n]]`);

  const reply = replies(page);
  await expect(reply.getByRole("cell")).toHaveText(["1", "2"]);
  await expect(reply.locator("strong")).toHaveText("Bold");
  await expect(reply).toContainText("<img src=x onerror=alert(1)>");
  await expect(reply.locator("img")).toHaveCount(0);
  await expect(reply.getByRole("link")).toHaveText(["pixel"]);
  await expect(reply.locator("pre span", { hasText: /^fn$/ })).toHaveCSS("color", "rgb(201, 165, 247)");
});

test("stop keeps the text, a failure shows its cause with a retry, and silence is named", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/chat`);
  await say(page, "[[stream 600 100]]");
  await expect(replies(page)).toContainText("t1 t2");
  await say(page, "[[fail 500]]");
  await expect(page.getByText("Queued behind the turn above")).toBeVisible();
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByRole("article").first()).toContainText(/t1 t2.*Stopped/);

  const failure = page.getByRole("alert").filter({ hasText: "The model's provider failed" });
  await expect(failure).toContainText("scripted failure 500");
  await failure.getByRole("button", { name: "Send again" }).click();
  await expect(failure).toHaveCount(2);
  await say(page, "[[say ]]");
  await expect(page.getByText("No output")).toBeVisible();
});

test("the chosen model answers, and stays with the session", async ({ page, studio }) => {
  const marker = randomUUID();
  await page.goto(`${await studio.start()}/chat`);
  await page.getByRole("button", { name: /^Model:/ }).click();
  await page.getByRole("combobox", { name: "Search models" }).fill("ALT");
  await expect(page.getByRole("dialog").getByRole("option")).toHaveText([/^scripted-alt.*price unknown/, "Use “ALT”"]);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await say(page, marker);
  await expect(replies(page)).toHaveText([`echo: ${marker}`]);
  expect(promptsWith(marker)[0].model).toBe("scripted-alt");
  await page.goto(`${studio.url}/chat`);
  await button(page, "Model: scripted-alt").click();
  await button(page, "Pin scripted-alt").click();
  await expect(page.getByRole("group", { name: "Pinned" })).toContainText("scripted-alt");
  await page.keyboard.press("Escape");
  await expect(button(page, "Model: scripted-alt")).toBeFocused();
});

test("a long line says that its end is out of sight, and a lasting approval is widened on the card", async ({
  page,
  studio,
}) => {
  const url = await studio.start();
  const removing = (command: string) => `[[tool terminal ${JSON.stringify({ command })}]]`;
  const folder = folderToRemove().folder;
  await page.goto(`${url}/chat`);
  await say(page, removing(`echo${" ".repeat(3000)}ok; rm -rf ${folder}/end`));
  await expect(card(page)).toContainText("Part of this is out of sight");
  await button(card(page), "Show all").click();
  await expect(card(page)).not.toContainText("out of sight");
  expect(
    await card(page)
      .locator("pre")
      .evaluate((box) => [box.scrollHeight - box.clientHeight, box.scrollWidth - box.clientWidth]),
  ).toEqual([0, 0]);
  await button(card(page), "Deny").click();
  await expect(card(page)).toBeHidden();

  await say(page, removing(`rm -rf ${folder}/a`));
  await expect(card(page)).toContainText(`covers only this exact call, in ${rig("WORKSPACE")}`);
  await button(card(page), "Widen it").click();
  await page.keyboard.press("Escape");
  await button(card(page), "Widen it").click();
  await card(page).getByRole("textbox").fill("git *");
  await button(card(page), "Always allow").click();
  await expect(card(page)).toContainText("must fit this command");
  await expectAccessible(page);
  await card(page).getByRole("textbox").fill(`rm -rf ${folder}/*`);
  await button(card(page), "Always allow").click();
  await expect(card(page)).toBeHidden();
  await say(page, removing(`rm -rf ${folder}/b`));
  await expect(page.getByText("Allowed by a standing permission")).toBeVisible();
  await page.goto(`${url}/settings/rules`);
  await expect(page.getByText("Commands that fit this pattern")).toBeVisible();
});

test("a double click answers one request, and a lasting approval can be revoked", async ({ page, studio }) => {
  const one = folderToRemove();
  const two = folderToRemove();
  await page.goto(`${await studio.start()}/chat`);
  await say(page, one.remove + two.remove);
  await card(page).getByRole("button", { name: "Deny" }).dblclick({ delay: 120 });
  await expect(card(page)).toContainText(two.folder);
  await expect(page.getByRole("contentinfo")).toContainText("1 approval waiting");
  await card(page).getByRole("button", { name: "Always allow" }).click();
  await page.getByRole("button", { name: /^2 steps/ }).click();
  await expect(page.getByRole("article")).toContainText(/Denied.*Always allowed.*cached/);
  await expect.poll(() => [existsSync(one.folder), existsSync(two.folder)]).toEqual([true, false]);

  await say(page, two.remove);
  await expect(page.getByText("Allowed by a standing permission")).toBeVisible();
  await page.goto(`${studio.url}/settings/rules`);
  await page.getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByText("and it appears here")).toBeVisible();
});

test("sessions are renamed and deleted, and an edit that is refused is taken back", async ({ page, studio }) => {
  await studio.start();
  const { sessionKey } = await studio.api("sessions", { label: "Old name" });
  await page.goto(`${studio.url}/chat/${sessionKey}`);
  const rename = async (name: string) => {
    await sessions(page).getByRole("link").click({ button: "right" });
    await page.getByRole("menuitem", { name: "Rename" }).click();
    await page.getByRole("textbox", { name: "Name" }).fill(name);
    await page.keyboard.press("Enter");
  };
  await rename("New name");
  await expect.poll(async () => (await studio.api("sessions")).sessions[0].title).toBe("New name");

  await page.route("**/api/sessions", (route) => route.abort(), { times: 1 });
  await rename("Refused");
  const dialog = page.getByRole("dialog", { name: "Rename chat" });
  await expect(dialog.getByRole("alert")).toBeVisible();
  await expect(dialog.getByRole("textbox", { name: "Name" })).toHaveValue("Refused");
  await button(dialog, "Cancel").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("New name");

  const remove = async () => {
    await sessions(page).getByRole("link").click({ button: "right" });
    await page.getByRole("menuitem", { name: "Delete" }).click();
    await page.getByRole("dialog", { name: "Delete this chat?" }).getByRole("button", { name: "Delete" }).click();
  };
  await page.route("**/api/sessions?sessionKey=*", (route) => route.abort(), { times: 1 });
  await remove();
  await expect(page.getByText("The chat was not deleted").first()).toBeVisible();
  await expect(sessions(page).getByRole("link")).toContainText("New name");

  await remove();
  await expect(sessions(page)).toContainText("No chats yet");
  await page.goto(`${studio.url}/chat/${sessionKey}`);
  await expect(page.getByText("This chat is not here")).toBeVisible();
});

test("an approval shows although the fetches after its event failed", async ({ page, studio }) => {
  await studio.start();
  const { sessionKey } = await studio.api("sessions", {});
  await page.goto(`${studio.url}/chat/${sessionKey}`);
  await expect(page.getByText("What shall we work on?")).toBeVisible();
  await page.route("**/turns*", (route) => route.fulfill({ status: 503, json: { error: "behind" } }));
  await studio.api("sessions/send", { sessionKey, message: folderToRemove().remove });
  await expect(page.getByRole("contentinfo")).toContainText("1 approval waiting");
  await page.unrouteAll();
  await card(page).getByRole("button", { name: "Deny" }).click();
  await expect(page.getByText("Denied", { exact: true })).toBeVisible();
});

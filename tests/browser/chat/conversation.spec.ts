// Rich replies, attachments, slash commands and long sessions in the chat.

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import {
  button,
  card,
  composer,
  expect,
  expectAccessible,
  expectSafeToReload,
  folderToRemove,
  promptsWith,
  replies,
  rig,
  say,
  sessions,
  test,
} from "../support/studio";

const transcript = (page) => page.getByRole("region", { name: "Transcript" });

test("diagrams and maths are fetched only when a reply has them, and prices stay prices", async ({ page, studio }) => {
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  await page.goto(`${await studio.start({ STUDIO_BASE_PATH: "/hermes" })}/chat`);
  await say(page, "[[say from $1,000 to $95\n\n````md\n```js\n1\n```\n````\n]]");
  await expect(replies(page).locator("pre")).toHaveText(["```js\n1\n```"]);
  await expect(replies(page)).toContainText("from $1,000 to $95");
  expect(fetched.filter((url) => /diagram|Maths/i.test(url))).toEqual([]);

  const diagram = '```mermaid\ngraph LR\nA["Start <img src=https://example.com/x.png>"] --> B[完成]\n```';
  await say(page, `[[say So $e^{i\\pi}=-1$.\n\n${diagram}\n\n\`\`\`mermaid\nnonsense\n\`\`\`\n]]`);
  await expect(replies(page).locator(".katex")).toBeVisible();
  await expect
    .poll(() => page.getByRole("img", { name: "Diagram" }).evaluate((image) => image.naturalWidth))
    .toBeGreaterThan(100);
  await expect(page.getByText("The diagram could not be drawn")).toBeVisible();
  expect(fetched.filter((url) => !url.startsWith(`${studio.url}/`) && url !== studio.url)).toEqual([]);
});

test("a reply that came of a search is a research card", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/chat`);
  const answer =
    "In short, the Moon.\n\n## Cause\nGravity ([Tides](https://example.com/tides)).\n\n## Doubts\nSee [this](https://example.net/x).";
  await say(page, `[[tool web_search {"query": "tides"}]][[then]][[say ${answer}]]`);
  const research = page.getByRole("region", { name: "Research" });
  await expect(research.getByRole("listitem")).toHaveText([
    /Tides.*cited · found by search/,
    /this.*not among this turn's results/,
    /The Moon.*It circles/,
  ]);
  await research.getByText("Cause").click();
  await expect(research.getByText("Gravity")).toHaveCount(0);
  await expectAccessible(page);
});

test("a large picture is previewed, outlasts a reload and is scaled, and a queued message is withdrawn", async ({
  page,
  studio,
}) => {
  await page.goto(`${await studio.start()}/chat`);
  const base64 = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 4000, height: 1000 });
    return canvas.toDataURL().split(",")[1];
  });
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "wide.png", mimeType: "image/png", buffer: Buffer.from(base64, "base64") });
  await expect(page.locator("form img")).toBeVisible();
  await expectSafeToReload(page);
  await page.reload();
  await expect(page.locator("form img")).toBeVisible();
  await say(page, "[[think Hm.]][[stream 600 100]]");
  await expect
    .poll(() =>
      page
        .getByRole("link", { name: "wide.jpg" })
        .locator("img")
        .evaluate((image) => image.naturalWidth),
    )
    .toBe(1920);

  await expect(replies(page)).toContainText("t1 t2");
  await say(page, "on second thoughts");
  await page.getByRole("button", { name: "Withdraw" }).click();
  await expect(composer(page)).toHaveValue("on second thoughts");
  await expect(page.getByText("Withdrawn before it was sent")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByText("Stopped", { exact: true })).toBeVisible();
});

test("commands after a slash choose a model, summarise, export and clear, and the inspector follows", async ({
  page,
  studio,
}) => {
  const marker = randomUUID();
  await page.goto(`${await studio.start()}/chat`);
  await expect(page.getByRole("button", { name: "Model: scripted" })).toBeVisible();
  await composer(page).pressSequentially("/mo\nalt\n");
  await say(
    page,
    `/usr/${marker} [[tool read_file {"path": "/nowhere"}]][[usage 56000 0 0 0]][[then]][[say Full.]][[usage 113000 0 0 0]]`,
  );
  await expect(page.getByText("The context window is 56.5% full")).toHaveCount(0);
  await expect(page.getByRole("meter")).toHaveText("56.5%");
  expect(promptsWith(marker)[0].model).toBe("scripted-alt");

  await page.keyboard.press("Control+/");
  const inspector = page.getByRole("complementary", { name: "Inspector" });
  await inspector.getByRole("tab", { name: "Files" }).click();
  await expect(inspector.getByRole("tabpanel", { name: "Files" })).toContainText("/nowhere");
  await inspector.getByRole("tab", { name: "Logs" }).click();
  await expect(inspector.getByText("Hermes finished the turn")).toBeVisible();
  await composer(page).fill("/");
  await expectAccessible(page);

  await say(page, "[[usage 180000 0 0 0]][[say Fuller.]]");
  await expect(page.getByText("The context window is 90% full")).toBeVisible();
  await say(page, "/compress [[say All of it.]]");
  await page.getByText("Summary of the earlier turns", { exact: true }).click();
  await expect(replies(page).last()).toHaveText("All of it.");
  await expect(page.getByRole("button", { name: "Stop" })).toHaveCount(0);
  const [file] = await Promise.all([page.waitForEvent("download"), say(page, "/save")]);
  expect(readFileSync(await file.path(), "utf8")).toContain("## Summary of the earlier turns\n\nAll of it.");
  await say(page, "/clear");
  await expect(page.getByRole("article")).toHaveCount(0);
  await page.getByRole("button", { name: "Show the cleared turns" }).click();
  await expect(page.getByRole("article")).toHaveCount(3);
});

test("a long session loads as it is scrolled, holds few turns, and opens at what was found", async ({
  page,
  studio,
}) => {
  await studio.start({ HERMES_API_URL: rig("MODEL_URL") });
  const { sessionKey } = await studio.api("sessions", { label: "Long" });
  for (let number = 1; number <= 130; number += 1) {
    await studio.api("sessions/send", {
      sessionKey,
      message: `turn ${number}.${number === 40 ? " 记忆 #12" : ""}`,
      wait: number === 130,
    });
  }
  await page.goto(`${studio.url}/chat/${sessionKey}`);
  await expect(page.getByText("echo: turn 130.")).toBeInViewport();
  expect(await page.getByRole("article").count()).toBeLessThanOrEqual(30);
  await transcript(page).hover();
  await page.mouse.wheel(0, -100);
  await expect(page.getByRole("button", { name: "Latest" })).toBeVisible();
  const oldest = await transcript(page).evaluate((scroller) => {
    scroller.scrollTo(0, 0);
    return Number(/turn (\d+)/.exec(scroller.textContent)[1]);
  });
  await expect(page.getByText(`echo: turn ${oldest - 1}.`)).toBeAttached();
  await expect(page.getByText(`echo: turn ${oldest}.`)).toBeInViewport();
  await expect(async () => {
    await page.mouse.wheel(0, -2000);
    await expect(page.getByText("echo: turn 1.")).toBeInViewport({ timeout: 200 });
  }).toPass({ intervals: [50] });
  expect(await page.getByRole("article").count()).toBeLessThanOrEqual(90);
  await page.getByRole("button", { name: "Latest" }).click();
  await expect(page.getByText("echo: turn 130.")).toBeInViewport();

  await page.keyboard.press("Control+f");
  await page.getByRole("textbox", { name: "Search messages" }).fill("记忆 #");
  await expect(page.locator("mark")).toHaveText(["记忆 #", "记忆 #"]);
  await page.locator("mark").first().click();
  await expect(page.getByText("echo: turn 39.")).toBeAttached();
  await expect(page.getByText("echo: turn 40.")).toBeInViewport();
  await say(page, "the next");
  await expect(page.getByText("echo: the next")).toBeInViewport();
});

test("sessions are pinned and archived, and the history finds them", async ({ page, studio }) => {
  await studio.start();
  for (const message of ["Apples", "Pears", "Plums [[say A ripe quince.]]"])
    await studio.api("sessions/send", { message, wait: true });
  await page.goto(`${studio.url}/chat`);
  for (const [title, action] of [
    ["Apples", "Pin"],
    ["Plums", "Archive"],
  ]) {
    await page.getByRole("button", { name: `Actions for ${title}` }).click();
    await page.getByRole("menuitem", { name: action }).click();
  }
  await expect(sessions(page).getByRole("link")).toHaveText([/^Apples/, /^Pears/]);

  await page.getByRole("link", { name: "All chats" }).click();
  await expect(page.getByText("3 chats · 6 messages · 360 tokens")).toBeVisible();
  await page.getByLabel("Show").selectOption("Archived");
  await expect(sessions(page).getByRole("link")).toHaveText([/^Plums/]);
  await page.getByRole("searchbox").fill("RIPE");
  await page.locator("mark").first().click();
  await expect(replies(page)).toHaveText(["A ripe quince."]);
  await expectAccessible(page);
});

test("on a small phone the place holds when a long command arrives, and both answers are in reach", async ({
  page,
  studio,
}) => {
  await page.setViewportSize({ width: 375, height: 667 });
  await page.goto(`${await studio.start()}/chat`);
  const command = [
    ...Array.from({ length: 39 }, (_, line) => `echo ${"x".repeat(60)}${line}`),
    `rm -rf ${folderToRemove().folder}`,
  ].join("\n");
  await say(page, `[[stream 150 30]][[tool terminal ${JSON.stringify({ command })}]]`);
  await expect(replies(page)).toContainText("t20");
  await transcript(page).hover();
  await page.mouse.wheel(0, -400);
  await expect(page.getByRole("button", { name: "Latest" })).toBeVisible();
  const place = () => transcript(page).evaluate((scroller) => scroller.scrollTop);
  await expect(replies(page)).toContainText("t60");
  const before = await place();
  await expect(card(page)).toContainText("It has 40 lines");
  expect(await place()).toBe(before);
  await page.getByRole("button", { name: "Needs your approval" }).click();
  for (const name of ["Approve once", "Deny"])
    await expect(card(page).getByRole("button", { name })).toBeInViewport({ ratio: 1 });
  for (const box of [page.locator("html"), transcript(page)])
    expect(await box.evaluate((element) => element.scrollWidth)).toBeLessThanOrEqual(375);
  await expectAccessible(page);
  await card(page).getByRole("button", { name: "Deny" }).click();
});

test("a picture or file that the agent made is shown from its workspace, and nothing else is", async ({
  page,
  studio,
}) => {
  const chart =
    '<svg xmlns="http://www.w3.org/2000/svg" width="240" height="80"><circle cx="40" cy="40" r="30"/></svg>';
  const url = await studio.startAtHome({
    "workspace/tide chart.svg": chart,
    "workspace/tides.csv": "6,high",
    "secret.svg": chart,
  });
  await page.goto(`${url}/chat`);
  const named = [
    `MEDIA:${studio.folder}/home/workspace/tide chart.svg`,
    "![The same](tide%20chart.svg) and [the data](tides.csv)",
    "MEDIA:../secret.svg ![Remote](https://example.com/a.png)",
  ];
  await say(page, `[[say ${named.join("\n\n")}\n]]`);
  await expect(replies(page).getByRole("img", { name: "The same" })).toHaveJSProperty("naturalWidth", 240);
  await expect(replies(page).locator("img")).toHaveCount(2);
  await expect(replies(page)).toContainText("MEDIA:../secret.svg (not in the workspace) Remote");
  await replies(page).getByRole("link", { name: "the data" }).click();
  await expect(page.getByRole("columnheader", { name: "high" })).toBeVisible();
  const download = page.waitForEvent("download");
  await button(page, "Download").click();
  expect(readFileSync(await (await download).path(), "utf8")).toBe("6,high");
  await expectAccessible(page);
});

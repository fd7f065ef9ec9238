// A chat from end to end, followed live from one window and from many.

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { connect, createServer } from "node:net";
import { card, expect, folderToRemove, promptsWith, replies, say, test, tokens } from "../support/studio";

for (const engine of ["SQLite", "Postgres"]) {
  test(`on ${engine}, an approved command runs, and a reply outlasts a reload and kill -9`, async ({
    page,
    context,
    studio,
  }) => {
    const marker = randomUUID();
    const { folder, remove } = folderToRemove();
    await studio.start(engine === "Postgres" ? studio.onPostgres() : {});
    await page.goto(`${studio.url}/chat`);
    await expect(page.getByRole("contentinfo")).toContainText("Hermes gateway");

    await say(page, `[[say Removing it.]]${remove}[[then]][[stream 80 100]]${marker}`);
    await expect(card(page)).toContainText(`rm -rf ${folder}`);
    await page.reload();
    const second = await context.newPage();
    await second.goto(page.url());
    expect(existsSync(folder)).toBe(true);
    await card(page).getByRole("button", { name: "Approve once" }).click();

    await expect(replies(second).last()).toContainText("t1 t2 t3");
    expect(existsSync(folder)).toBe(false);
    await page.reload();
    await expect(replies(page).last()).toContainText("t1 t2 t3 t4 t5");
    await expect(replies(page).last()).not.toContainText("t80");
    await studio.kill();
    await expect(page.getByRole("contentinfo")).toContainText("Reconnecting");
    await studio.start();

    for (const window of [page, second]) {
      await expect(replies(window)).toHaveText(["Removing it.", tokens(80)]);
      await expect(window.getByText("Approved once")).toBeVisible();
      await expect(window.getByText("120 in · 80 cached · 40 out")).toBeAttached();
    }
    expect(promptsWith(marker)).toHaveLength(1);
    await studio.kill();
  });
}

test("seven windows share one stream, and the last one's click is answered", async ({ context, studio }) => {
  const { port } = new URL(await studio.start());
  let streams = 0;
  const counter = createServer((browser) => {
    browser.on("data", (request) => {
      if (request.includes("GET /api/log/stream")) streams += 1;
    });
    const server = connect(Number(port), "127.0.0.1");
    browser.pipe(server).pipe(browser);
    for (const socket of [browser, server]) socket.on("error", () => socket.destroy());
  });
  await new Promise<void>((listening) => counter.listen(0, "127.0.0.1", listening).unref());
  const { sessionKey } = await studio.api("sessions", {});

  const windows = [];
  for (let count = 0; count < 7; count += 1) {
    const window = await context.newPage();
    await window.goto(`http://127.0.0.1:${(counter.address() as { port: number }).port}/chat/${sessionKey}`);
    await expect(window.getByText("What shall we work on?")).toBeVisible();
    windows.push(window);
  }
  const { folder, remove } = folderToRemove();
  await say(windows[0], `${remove}[[then]][[say Gone.]]`);
  await card(windows[6]).getByRole("button", { name: "Approve once" }).click();
  // The window that opened the stream can go.
  await windows.shift()?.close();

  for (const window of windows) await expect(replies(window)).toHaveText(["Gone."]);
  expect([streams, existsSync(folder)]).toEqual([1, false]);
});

test("a browser without shared workers follows a reply too", async ({ page, studio }) => {
  await page.addInitScript(() => Reflect.deleteProperty(window, "SharedWorker"));
  await page.goto(`${await studio.start()}/chat`);
  await say(page, "[[stream 20 50]]");
  await expect(replies(page)).toHaveText([tokens(20)]);
});

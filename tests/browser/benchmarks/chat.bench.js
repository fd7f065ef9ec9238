// The chat screen in Chromium: what it downloads, how a long session opens and scrolls, and how soon a token shows.
// `scripts/bench` runs it.

import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as pause } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { benchmarkLaunchOptions } from "../support/chromium.js";
import { percentilePrinter } from "./percentiles.js";

const [engine, url] = process.argv.slice(2);
const clock = () => performance.timeOrigin + performance.now();
const post = async (path, body) =>
  (
    await fetch(`${url}/api/${path}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    })
  ).json();

const print = percentilePrinter(engine);
const browser = await chromium.launch(benchmarkLaunchOptions);
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
const { sessionKey } = await post("sessions/send", { message: "Some **Markdown**", wait: true });
await page.goto(`${url}/chat/${sessionKey}`);
await page.locator("article strong").waitFor();
await pause(1000);
const sizes = await page.evaluate(() =>
  performance
    .getEntriesByType("resource")
    .filter(({ name }) => name.endsWith(".js"))
    .map((file) => file.encodedBodySize),
);
console.log(
  `${engine}, the chat screen's JavaScript: ${sizes.reduce((sum, size) => sum + size) / 1000} kB in ${sizes.length} files`,
);

const openings = [];
for (let sample = 0; sample < 7; sample += 1) {
  await page.getByRole("button", { name: "New chat" }).click();
  // Long enough for its turns to leave the cache.
  await pause(1500);
  openings.push(
    await page.evaluate(async () => {
      const began = performance.now();
      const frame = () => new Promise(requestAnimationFrame);
      document.querySelector('a[href$="/chat/long"]').click();
      while (!document.querySelector("article strong")) await frame();
      await frame();
      return performance.now() - began;
    }),
  );
}
print("from a click until the long session is painted", openings);

await pause(1000);
const frames = await page.getByRole("region", { name: "Transcript" }).evaluate(async (scroller) => {
  const gaps = [];
  scroller.dispatchEvent(new WheelEvent("wheel", { deltaY: -1 }));
  for (let last = await new Promise(requestAnimationFrame); gaps.length < 900; ) {
    scroller.scrollBy(0, -150);
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  return gaps;
});
print("a frame while it is scrolled back 150 pixels at a time", frames);

// No real model tells when it sent a token. This one sends the time as the token, after a pause.
const model = createServer(async (request, reply) => {
  if (request.method === "GET") return reply.end('{"data": [{"id": "clock"}]}');
  reply.writeHead(200, { "content-type": "text/event-stream" });
  for (let token = 0; token < 30; token += 1) {
    await pause(400);
    reply.write(`data: ${JSON.stringify({ choices: [{ delta: { content: `${clock().toFixed(2)} ` } }] })}\n\n`);
  }
  return reply.end("data: [DONE]\n\n");
});
await once(model.listen(0, "127.0.0.1"), "listening");
await post("backends", { id: "clock", url: `http://127.0.0.1:${model.address().port}` });
await page.goto(`${url}/chat/${sessionKey}`);
await page.locator("article strong").waitFor();
await page.evaluate(async () => {
  window.delays = [];
  const stream = new EventSource("api/log/stream");
  stream.onmessage = ({ data }) => {
    const { type, payload } = JSON.parse(data);
    if (type === "message.delta") window.delays.push(performance.timeOrigin + performance.now() - Number(payload.text));
  };
  await new Promise((resolve) => stream.addEventListener("open", resolve));
});
await post("sessions/send", { sessionKey, message: "Now", backendOverride: "clock", wait: true });
print("a token from the backend to the page", await page.evaluate(() => window.delays));
await browser.close();
model.close();

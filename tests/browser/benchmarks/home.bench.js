// The graph and the terminal in Chromium. `scripts/bench` runs it.

import { setTimeout as pause } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { benchmarkLaunchOptions } from "../support/chromium.js";
import { percentilePrinter } from "./percentiles.js";

const [engine, url] = process.argv.slice(2);
const print = percentilePrinter(engine);
const browser = await chromium.launch(benchmarkLaunchOptions);

const openings = [];
const frames = [];
for (let sample = 0; sample < 5; sample += 1) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(`${url}/knowledge?tab=graph`, { waitUntil: "commit" });
  const drawn = await page.waitForFunction(() => document.querySelector("[data-drawn='2000']") && performance.now());
  openings.push(await drawn.jsonValue());
  const times = await page.evaluate(async () => {
    const times = [];
    while (times.length < 60) times.push(await new Promise(requestAnimationFrame));
    return times;
  });
  frames.push(...times.slice(1).map((time, frame) => time - times[frame]));
  await page.close();
}
print("the graph, from an empty cache until it is drawn", openings);
print("a frame while it settles", frames);

const page = await browser.newPage();
await page.addInitScript(() => {
  window.echoes = [];
  let pressed = 0;
  const press = () => {
    pressed = performance.now();
  };
  addEventListener("keydown", press, true);
  window.WebSocket = class extends WebSocket {
    constructor(address) {
      super(address);
      this.addEventListener("message", () => {
        if (pressed) window.echoes.push(performance.now() - pressed);
      });
    }
  };
});
await page.request.post(`${url}/api/terminals`, { data: { command: ["/bin/cat"] } });
await page.goto(`${url}/terminal`);
await page.locator(".xterm-rows").waitFor();
await pause(1000);
await page.keyboard.type("x".repeat(100), { delay: 40 });
print("from a key's press until its echo is back in the page", await page.evaluate(() => window.echoes));

// For the peak of memory.
await page.request.post(`${url}/api/terminals`, { data: { command: ["/usr/bin/yes"] } });
await page.getByRole("button", { name: "/usr/bin/yes", exact: true }).click();
await pause(10_000);
await browser.close();

// The time from opening the board, with an empty cache, until its cards are there. `scripts/bench` runs it.

import { chromium } from "@playwright/test";
import { benchmarkLaunchOptions } from "../support/chromium.js";

const [engine, url] = process.argv.slice(2);
const browser = await chromium.launch(benchmarkLaunchOptions);
const times = [];
for (let sample = 0; sample < 5; sample += 1) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(`${url}/tasks`, { waitUntil: "commit" });
  const shown = await page.waitForFunction(() => document.querySelector("[data-task]") && performance.now());
  times.push(Math.round(await shown.jsonValue()));
  await page.close();
}
await browser.close();
times.sort((a, b) => a - b);
console.log(`${engine}, the board in Chromium: median ${times[2]}ms, slowest ${times[4]}ms`);

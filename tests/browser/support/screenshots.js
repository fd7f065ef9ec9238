// The README's pictures, of the demo: screenshots.js URL FOLDER

import { chromium } from "@playwright/test";
import { launchOptions } from "./chromium.js";
import { demoScreens, settle } from "./screens.js";

const [url, folder] = process.argv.slice(2);
const browser = await chromium.launch(launchOptions);
const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, locale: "en-US" });
await page.context().addCookies([{ name: "hermes-auth", value: process.env.STUDIO_TOKEN, url }]);
const screens = await demoScreens(url);
for (const name of ["debugger", "mission"]) {
  await page.goto(url + screens[name]);
  await settle(page);
  // An approval's buttons are enabled after a short delay.
  await page.locator("[data-asking] button:disabled").first().waitFor({ state: "detached" });
  await page.screenshot({ path: `${folder}/${name}.png` });
}
await browser.close();

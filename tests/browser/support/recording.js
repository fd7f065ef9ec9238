// The README's recording of approve, review and rewind, as one picture for each step: recording.js URL FOLDER

import { chromium } from "@playwright/test";
import { launchOptions } from "./chromium.js";
import { demoScreens, settle } from "./screens.js";

const [url, folder] = process.argv.slice(2);
const browser = await chromium.launch(launchOptions);
const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, locale: "en-US" });
await page.context().addCookies([{ name: "hermes-auth", value: process.env.STUDIO_TOKEN, url }]);

let frame = 0;
async function record() {
  await settle(page);
  await page.screenshot({ path: `${folder}/${String(frame++).padStart(2, "0")}.png` });
}

/** The outline stands in for the pointer, which a screenshot does not have. */
async function click(control) {
  await control.click({ trial: true });
  await control.evaluate((element) => element.style.setProperty("outline", "3px solid white", "important"));
  await record();
  await control.evaluate((element) => element.style.removeProperty("outline"));
  await control.click();
}

await page.goto(url + (await demoScreens(url)).chat);
await click(
  page
    .locator("[data-asking]")
    .getByRole("button", { name: /^Approve/ })
    .first(),
);
await page.getByText("Done as you decided.").waitFor();
await click(page.getByRole("button", { name: /files? changed/ }).first());
await record();
await click(page.getByRole("button", { name: "Turn actions" }).first());
await click(page.getByRole("menuitem", { name: "Rewind to before this turn" }));
await click(page.getByRole("dialog").getByRole("button", { name: "Rewind", exact: true }));
await page.getByRole("dialog", { name: "Rewind to before this turn" }).waitFor({ state: "hidden" });
await record();
await browser.close();

// Every screen, empty and with the demo's data. With TOUR=FOLDER, in each width, language and theme, with pictures.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { Browser, Page } from "@playwright/test";
import { demoScreens, SCREENS, settle } from "../support/screens.js";
import { test as testWithPeople } from "../support/signedInPeople";
import { BINARY, expect, test, violations } from "../support/studio";

const DEMO = fileURLToPath(new URL("../../../scripts/demo", import.meta.url));
const SIZES = { desktop: { width: 1440, height: 900 }, phone: { width: 390, height: 844 } };
const EVERY_VARIANT = Object.keys(SIZES).flatMap((size) =>
  (process.env.TOUR_LANGUAGES ?? "en zh-CN")
    .split(" ")
    .flatMap((locale) => ["os", "light"].map((theme) => `${size} ${locale} ${theme}`)),
);

async function tour(browser: Browser, url: string, name: string, screens: object, variants: string[], signedIn?: Page) {
  const problems: string[] = [];
  for (const look of process.env.TOUR ? EVERY_VARIANT : variants) {
    const [size, locale, theme] = look.split(" ");
    const context = await browser.newContext({ viewport: SIZES[size], locale, reducedMotion: "reduce" });
    if (signedIn) await context.addCookies(await signedIn.context().cookies());
    await context.addInitScript((id) => localStorage.setItem("hermes-theme", id), `hermes-${theme}`);
    for (const [place, address] of Object.entries(screens)) {
      const page = await context.newPage();
      const note = (what) => problems.push(`${place}, ${look}: ${what}`);
      page.on("pageerror", note);
      page.on("console", (message) => {
        if (message.type() === "error") note(message.text());
      });
      page.on("response", (reply) => {
        if (reply.status() >= 400) note(`${reply.status()} for ${reply.url()}`);
      });
      await page.goto(url + address);
      await settle(page);
      if (process.env.TOUR) await page.screenshot({ path: `${process.env.TOUR}/${name} ${look}/${place}.png` });
      if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) note("it overflows sideways");
      (await violations(page)).forEach(note);
      await page.close();
    }
    await context.close();
  }
  expect(problems).toEqual([]);
}

test.describe.configure({ timeout: process.env.TOUR ? 0 : 900_000 });

test("every screen of a new Studio is sound", async ({ browser, studio }) => {
  await tour(browser, await studio.startAtHome(), "empty", SCREENS, ["phone en os"]);
});

testWithPeople("every screen that only a team has is sound", async ({ browser, studio, people: { owner, add } }) => {
  const [mia, vic] = [await add("Mia", "member"), await add("维".repeat(80), "viewer")];
  const { sessionKey } = await mia.api("sessions", { label: "Harbour dues" });
  const session = `sessions/${sessionKey}`;
  await mia.api("sessions/send", { sessionKey, message: "[[say Ten guineas.]]", wait: true });
  await mia.api(`${session}/sharing`, { userId: vic.id, access: "read" });
  await owner.api(`${session}/look`, { reason: "A key may have leaked" });
  const { url: link } = await mia.api(`${session}/links`, { expiresAt: Date.now() + 3_600_000 });
  const screens = {
    people: "/settings/people",
    account: "/settings/account",
    "private-chats": `/private-chats?user=${mia.id}`,
    "shared-chat": `/chat/${sessionKey}`,
    "read-only-link": `/shared${new URL(link).hash}`,
  };
  await tour(browser, studio.url, "people", screens, ["phone zh-CN light"], owner.page);
});

test("the demo does its morning's work, and every screen of it is sound", async ({ browser }) => {
  const demo = spawn(DEMO, {
    env: { ...process.env, STUDIO_BIN: BINARY, STUDIO_AUTH: "none" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(demo, "exit");
  const said = [] as string[];
  try {
    for await (const line of createInterface(demo.stdout)) if (said.push(line) === 2) break;
    expect(said[0]).toContain("The model is scripted");
    const url = said[1].split(" ").at(-1);
    const read = async (path: string) => (await fetch(`${url}/api/${path}`)).json();
    expect((await read("files?action=read&path=tides.py")).content).toContain("if tide > now");
    expect((await read("approvals")).approvals.map(({ status }) => status).sort()).toEqual([
      "approved",
      "denied",
      "pending",
    ]);
    expect((await read("search?q=no reply for that")).results).toEqual([]);
    await tour(browser, url, "demo", await demoScreens(url), ["desktop zh-CN light"]);
  } finally {
    demo.kill();
    await ended;
  }
});

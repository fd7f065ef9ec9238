import { readFileSync } from "node:fs";
import { expect, test } from "../support/studio";

const read = (path) => JSON.parse(readFileSync(new URL(`../../../${path}.json`, import.meta.url), "utf8"));
const CODES = ["zh-CN", "ja", "es", "de", "fr", "pt", "ru"];

test("a browser gets its own language and no other, in screens, the audit trail and errors", async ({
  browser,
  studio,
}) => {
  await studio.start();
  await studio.api("backups", {});
  await studio.api("hermes-jobs", { name: "Tides", prompt: "Look.", schedule: "30 4 * * 1" });
  for (const locale of ["en-GB", "ja-JP", "es-MX", "de-AT", "fr-CA", "pt-BR", "ru-RU"]) {
    const code = locale.slice(0, 2);
    const context = await browser.newContext({ locale });
    const page = await context.newPage();
    const fetched = new Set();
    page.on("request", (request) => {
      const name = request.url().split("/").at(-1);
      for (const other of CODES.filter((other) => name.startsWith(`${other}-`))) fetched.add(other);
    });
    await page.goto(`${studio.url}/settings/storage`);
    await expect(page.locator("html")).toHaveAttribute("lang", code);
    if (code !== "en") {
      const [texts, server] = [read(`frontend/src/locales/${code}`), read(`domain/locales/${code}`)];
      await expect(page.getByRole("heading", { level: 1 })).toHaveText(texts.screens.storage);
      await expect(page.getByText(texts.retention.forEver, { exact: true })).toHaveCount(3);
      await page.getByRole("button", { name: texts.checkpoints.change }).last().click();
      await page.getByRole("spinbutton").first().fill("0");
      await expect(page.getByRole("dialog").getByRole("alert")).toContainText(server.terms.chatDays, {
        ignoreCase: true,
      });
      await page.goto(`${studio.url}/audit`);
      await expect(page.getByText(server.texts["asked for a backup"])).toBeVisible();
      await page.goto(`${studio.url}/jobs`);
      await page.getByText("Tides").click();
      const monday = new Date(2024, 0, 1).toLocaleDateString(code, { weekday: "long" });
      await expect(page.getByRole("main")).toContainText(monday, { ignoreCase: true });
    }
    expect([...fetched]).toEqual(code === "en" ? [] : [code]);
    await context.close();
  }
});

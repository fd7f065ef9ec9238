import { createECDH, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { devices } from "@playwright/test";
import { apiAs, PASSWORD, section, signIn, test } from "../support/people";
import { button, card, expect, expectAccessible, folderToRemove } from "../support/studio";

test("a link signs a phone in once, and revoking the phone signs it out", async ({ page, studio, otherBrowser }) => {
  await page.goto(`${await studio.start({ HERMES_PASSWORD: PASSWORD })}/settings/phone`);
  await signIn(page);
  await button(page, "Show the code").click();
  await expect(page.getByRole("img", { name: "QR code of the sign-in link" })).toBeVisible();
  await expect(page.getByText("A phone cannot reach 127.0.0.1")).toBeVisible();
  await expectAccessible(page);
  const link = await page.getByRole("dialog").locator("code").innerText();

  const phone = await otherBrowser(devices["iPhone 14"]);
  await phone.addInitScript(() => delete window.PushManager);
  await phone.goto(link);
  await expect(phone).toHaveURL(`${studio.url}/sign-in`);
  await button(phone, "Sign in on this device").click();
  await expect(phone.getByRole("main").getByText("Nothing needs you")).toBeVisible();
  await phone.goto(`${studio.url}/settings/phone`);
  await expect(phone.getByText("notifies only for an installed app")).toBeVisible();

  await page.goto(`${studio.url}/settings/account`);
  await expect(section(page, "Devices").getByText("This device")).toHaveCount(1);
  await button(page, "Revoke Safari, iPhone").click();
  await button(page, "Revoke").click();
  await expect(phone.getByPlaceholder("Password")).toBeVisible();
  await phone.goto(link);
  await button(phone, "Sign in on this device").click();
  await expect(phone.getByRole("alert")).toContainText("This link has been used");
});

/** Chromium's push service is on the internet, so the page is given a subscription to one on loopback. */
function standInForPushService(subscription) {
  const held = { ...subscription, toJSON: () => subscription, unsubscribe: async () => sessionStorage.clear() };
  PushManager.prototype.getSubscription = async () => (sessionStorage.subscribed ? held : null);
  PushManager.prototype.subscribe = async () => {
    sessionStorage.subscribed = true;
    return held;
  };
}

/** The headless shell refuses all notifications, so there the worker keeps them in a list. Full Chromium shows them. */
function standInForNotificationTray() {
  if (Notification.permission === "granted") return;
  const tray = new Map();
  registration.showNotification = async (title, { tag, data }) =>
    tray.set(tag, { title, tag, data, close: () => tray.delete(tag) });
  registration.getNotifications = async ({ tag } = {}) => [...tray.values()].filter((one) => !tag || one.tag === tag);
}

test("a pushed approval is shown once, leads to its card, and is cleared", async ({ page, context, studio }) => {
  let pushes = 0;
  const service = createServer((_, response) => {
    pushes += 1;
    response.writeHead(201).end();
  }).unref();
  await once(service.listen(0, "127.0.0.1"), "listening");
  await page.addInitScript(standInForPushService, {
    endpoint: `http://127.0.0.1:${service.address().port}/device`,
    keys: { p256dh: createECDH("prime256v1").generateKeys("base64url"), auth: randomBytes(16).toString("base64url") },
  });
  await page.addInitScript(() => {
    window.shownByTab = [];
    window.Notification = class {
      static permission = "granted";
      static requestPermission = async () => "granted";
      close() {}
      constructor(title) {
        window.shownByTab.push(title);
      }
    };
  });
  await context.grantPermissions(["notifications"]);
  await studio.start({ HERMES_PASSWORD: PASSWORD, STUDIO_BASE_PATH: "/hermes", STUDIO_PUSH_HOSTS: "127.0.0.1" });
  const chromium = await context.newCDPSession(page);
  await chromium.send("ServiceWorker.enable");
  const registered = new Promise((resolve) =>
    chromium.on("ServiceWorker.workerRegistrationUpdated", ({ registrations: [first] }) => first && resolve(first)),
  );

  await page.goto(`${studio.url}/settings/phone`);
  await signIn(page);
  await button(page, "Turn on").click();
  await expect(page.getByLabel("Show the command's text")).not.toBeChecked();
  await page.getByLabel("Show the command's text").click();
  await expect(page.getByLabel("Show the command's text")).toBeChecked();
  await button(page, "Send a test").click();
  await expect.poll(() => pushes).toBe(1);

  for (const count of [1, 2]) {
    await apiAs(page, studio.url, "sessions/send", { message: folderToRemove().remove });
    await expect(page).toHaveTitle(new RegExp(`^\\(${count}\\)`));
  }
  await expect.poll(() => pushes).toBe(3);
  expect(await page.evaluate(() => shownByTab)).toEqual([]);

  const { registrationId, scopeURL } = await registered;
  const [worker] = context.serviceWorkers();
  await worker.evaluate(standInForNotificationTray);
  const tag = (await apiAs(page, studio.url, "inbox")).items[1].id;
  const deliver = (kind: string) =>
    chromium.send("ServiceWorker.deliverPushMessage", {
      origin: new URL(scopeURL).origin,
      registrationId,
      data: JSON.stringify({ kind, tag, title: "An agent needs your approval", body: "", url: `inbox?item=${tag}` }),
    });
  const shown = () => worker.evaluate(async () => (await registration.getNotifications()).map(({ data }) => data));
  await deliver("approval");
  await expect.poll(shown).toEqual([`${studio.url}/inbox?item=${tag}`]);
  await deliver("clear");
  await expect.poll(shown).toEqual([]);

  await deliver("approval");
  await expect.poll(shown).toHaveLength(1);
  await worker.evaluate(async () => {
    const [notification] = await registration.getNotifications();
    // Only a real tap may focus a window.
    const waitUntil = (opening) => opening.catch(() => {});
    dispatchEvent(Object.assign(new Event("notificationclick"), { notification, waitUntil }));
  });
  const item = page.locator(`[data-item="${tag}"]`);
  await expect(item).toBeFocused();
  await item.getByRole("button", { name: "Deny" }).first().click();
  await expect(card(page)).toHaveCount(1);
  await page.reload();
  await expect(page.getByText("That no longer needs you")).toBeVisible();
  await card(page).getByRole("button", { name: "Deny" }).first().click();
  await expect(card(page)).toHaveCount(0);

  await page.goto(`${studio.url}/settings/phone`);
  await button(page, "Turn off").click();
  await expect(button(page, "Turn on")).toBeEnabled();
  expect((await apiAs(page, studio.url, "me/push")).subscribed).toBe(false);
});

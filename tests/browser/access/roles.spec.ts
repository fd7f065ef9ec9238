import { execFileSync } from "node:child_process";
import type { Page } from "@playwright/test";
import { shell } from "../support/projects";
import { settle } from "../support/screens.js";
import { test } from "../support/signedInPeople";
import { append, BINARY, button, card, composer, expect, expectAccessible, replies, say } from "../support/studio";

/** Opens every part of every place that the navigation offers, and returns their addresses. */
async function walk(page: Page) {
  const visited: string[] = [];
  for (const place of await page.getByRole("navigation", { name: "Navigation" }).getByRole("link").all()) {
    await place.click();
    await settle(page);
    visited.push(new URL(page.url()).pathname);
    const parts = page.getByRole("navigation", { name: /^Parts of/ });
    const addresses = await parts.getByRole("link").evaluateAll((links) => links.map((a) => a.getAttribute("href")));
    for (const address of addresses.slice(1).filter((address) => !address.endsWith("/debug"))) {
      await parts.locator(`[href="${address}"]`).click();
      await settle(page);
      await expect(page.getByText(/This page is only for|could not be loaded/i), address).toHaveCount(0);
      visited.push(address);
    }
  }
  return visited;
}

test("a member and a viewer are offered only what their role allows", async ({ people: { owner, add }, root }) => {
  test.slow();
  const [mia, vic] = [await add("Mia", "member"), await add("Vic", "viewer")];
  const { project } = await owner.api("projects", { name: "Tides", path: root.repository("tides").path });
  root.child("tides").write("tides.txt", "high\n");
  const { task } = await owner.api("tasks", { title: "Chart the tides", projectId: project.id });
  const inProject = { projectId: project.id };
  const { job } = await owner.api("hermes-jobs", {
    name: "Soundings",
    prompt: "Go",
    schedule: "every 30d",
    ...inProject,
  });
  const { crew } = await owner.api("crews", { name: "Pilots", members: [{}], ...inProject });
  const { sessionKey } = await owner.api("sessions", { label: "Harbour dues", ...inProject });
  await owner.api("sessions/send", { sessionKey, message: "[[say Ten guineas.]]", wait: true });
  await owner.api(`sessions/${sessionKey}/sharing`, { ...inProject, access: "take_part" });
  await owner.api("budgets", { scope: "user", scopeId: mia.id, period: "day", limitTokens: 1_000_000 });
  await owner.open(`/projects/${project.id}`);
  for (const name of ["Mia", "Vic"]) {
    await owner.page.getByRole("combobox", { name: "Person" }).selectOption(name);
    await button(owner.page, "Add to project").click();
    await expect(button(owner.page, `Remove ${name} from the project`)).toBeVisible();
  }

  await Promise.all(
    [mia, vic].map(async ({ page, open }) => {
      await open("/inbox");
      await settle(page);
      const visited = await walk(page);
      expect(visited).toEqual(expect.arrayContaining(["/files", "/audit", "/settings/rules"]));
      await open(`/projects/${project.id}`);
      await settle(page);
      for (const tab of await page.getByRole("radiogroup").first().getByRole("radio").all()) {
        await tab.check();
        await settle(page);
      }
      for (const address of [
        `/jobs?open=${job.id}`,
        `/crews/${crew.id}`,
        `/chat/${sessionKey}/debug`,
        `/files?project=${project.id}&path=tides.txt`,
        "/dashboard",
      ]) {
        await open(address);
        await settle(page);
      }
      await open(`/chat/${sessionKey}`);
      await expect(replies(page)).toHaveText("Ten guineas.");
      await expect(composer(page)).toHaveCount(page === mia.page ? 1 : 0);
      await open(`/tasks/${task.id}`);
      await expect(page.getByRole("dialog")).toBeVisible();
      await open("/terminal");
      await expect(page.getByText("This page is only for admins")).toBeVisible();
      await page.keyboard.press("Control+k");
      await page.getByRole("dialog").getByRole("combobox").fill("new");
      await settle(page);
      await expect(page.getByRole("option", { name: "New card" })).toHaveCount(page === mia.page ? 1 : 0);
      await expect(page.getByRole("option", { name: "New project" })).toHaveCount(0);
    }),
  );

  await vic.open("/chat/new");
  await expect(vic.page.getByText("Viewers cannot start chats")).toBeVisible();
  await expect(composer(vic.page)).toHaveCount(0);

  await mia.open("/memory");
  await append(mia.page, "Mia sails.");
  await button(mia.page, "Save").click();
  await expect.poll(async () => (await mia.api("me/memory/user")).content).toBe("Mia sails.");
  await mia.open("/chat/new");
  await button(mia.page, "Mode: Workspace").click();
  await expect(mia.page.getByRole("menuitemradio", { name: /^Plan/ })).toBeVisible();
  await expect(mia.page.getByRole("menuitemradio", { name: /^Full/ })).toHaveCount(0);

  await mia.open(`/jobs?open=${job.id}`);
  await button(mia.page, "Pause").click();
  await expect(button(mia.page, "Resume")).toBeVisible();
  await button(mia.page, "New job").click();
  await mia.page.getByRole("dialog").getByRole("textbox").first().fill("Depths");
  await mia.page.getByRole("dialog").locator("textarea").first().fill("Measure");
  await button(mia.page, "Save").click();
  await expect(mia.page.getByRole("heading", { name: "Depths" })).toBeVisible();

  await vic.open(`/projects/${project.id}`);
  await expect(vic.page.getByRole("heading", { name: "Tides", level: 1 })).toBeVisible();
  await button(owner.page, "Remove Vic from the project").click();
  await button(owner.page.getByRole("dialog"), "Remove").click();
  await expect(vic.page.getByText("Tides", { exact: true })).toHaveCount(0);
  await owner.api(`users/${vic.id}`, { role: "member" }, "PATCH");
  await expect(button(vic.page, "New chat")).toBeVisible();
  await owner.api(`users/${mia.id}`, { role: "admin" }, "PATCH");
  await mia.open("/memory");
  await mia.page.getByRole("radio", { name: "My memory" }).check();
  await expect(mia.page.locator(".view-lines")).toContainText("sails");
});

test("a rule asks for a second person, and the record says who asked and who decided", async ({
  people: { owner, add },
}) => {
  const mia = await add("Mia", "member");
  const { page } = owner;
  await owner.open("/settings/rules");
  await button(page, "Add a rule").click();
  const form = page.getByRole("dialog");
  await form.getByRole("combobox").first().selectOption("ask");
  await form.getByPlaceholder("git push").fill("echo *");
  await form.getByLabel("Who can approve").selectOption("admin");
  await form.getByLabel("Require a second person").check();
  await button(form, "Save").click();
  await expect(page.getByText("An admin must approve. Someone other than the requester")).toBeVisible();

  await mia.open("/chat/new");
  await say(mia.page, `${shell("echo tide")}[[then]][[say Done.]]`);
  await expect(card(mia.page)).toContainText("You cannot approve this");
  await expect(card(mia.page).getByRole("button", { name: /^(Approve|Allow)/ })).toHaveCount(0);
  await owner.open("/inbox");
  await expect(card(page)).toContainText("Requested by Mia.");
  await expect(page.getByText("In a chat that you cannot open")).toBeVisible();
  await expectAccessible(page);
  await card(page)
    .getByRole("button", { name: /^(Approve|Allow)/ })
    .first()
    .click();
  await expect(replies(mia.page).last()).toHaveText("Done.");
  await expect(mia.page.getByText("Requested by Mia. Decided by owner.")).toBeVisible();

  const receipt = async (page: Page, click: () => Promise<void>) =>
    (await Promise.all([page.waitForEvent("download"), click()]))[0].path();
  const ofApproval = await receipt(mia.page, () => button(mia.page, "Download receipt").click());
  await mia.page.getByRole("article").locator("[aria-haspopup=menu]").last().click();
  const ofTurn = await receipt(mia.page, () => mia.page.getByRole("menuitem", { name: "Download receipt" }).click());
  await owner.open("/audit");
  await page.getByText("Receipts", { exact: true }).click();
  const ofPeriod = await receipt(page, () => button(page, "Download receipt").click());
  const key = (await page.getByText("hermes-studio verify RECEIPT").innerText()).split(" ").at(-1);
  for (const file of [ofApproval, ofTurn, ofPeriod]) execFileSync(BINARY, ["verify", file, "--key", key]);

  await owner.open("/analytics");
  await page.getByRole("region", { name: "By person" }).getByRole("link", { name: "Mia" }).click();
  await expect(page.getByRole("combobox", { name: "Person" })).toHaveValue(mia.id);
});

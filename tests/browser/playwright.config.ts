import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const FIND_CHROMIUM = "command -v chromium || command -v chromium-browser || command -v google-chrome";

export default defineConfig({
  outputDir: "results",
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  workers: 1,
  use: {
    viewport: { width: 1440, height: 900 },
    locale: "en-US",
    screenshot: "only-on-failure",
    actionTimeout: 30_000,
    launchOptions: {
      executablePath: process.env.CHROMIUM || execSync(FIND_CHROMIUM).toString().trim(),
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
        "--no-first-run",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    },
  },
});

import { execSync } from "node:child_process";

const FIND = "command -v chromium || command -v chromium-browser || command -v google-chrome";

/** The system's Chromium, able to reach nothing but loopback. */
export const launchOptions = {
  executablePath: process.env.CHROMIUM || execSync(FIND).toString().trim(),
  args: [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ],
};

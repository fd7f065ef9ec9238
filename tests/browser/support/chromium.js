import { execSync } from "node:child_process";

const FULL_BROWSERS = ["chromium", "chromium-browser", "google-chrome"];
const HEADLESS_SHELL = "chromium-headless-shell";

/** Launches the first of these programs that is installed, able to reach nothing but loopback. */
function optionsFor(programs) {
  const find = programs.map((program) => `command -v ${program}`).join(" || ");
  return {
    executablePath: process.env.CHROMIUM || execSync(find).toString().trim(),
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
      "--no-first-run",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ],
  };
}

/** Tests prefer the headless shell, which needs about half the processor time. */
export const launchOptions = optionsFor([HEADLESS_SHELL, ...FULL_BROWSERS]);

/** Benchmarks prefer the browser that people use. */
export const benchmarkLaunchOptions = optionsFor([...FULL_BROWSERS, HEADLESS_SHELL]);

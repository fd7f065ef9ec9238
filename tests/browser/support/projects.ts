// A fixture with a temporary folder for projects, and the actions that set one up.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base } from "./studio";

export const shell = (command: string) => `[[tool terminal ${JSON.stringify({ command })}]]`;

export class Folder {
  constructor(readonly path: string) {}

  child(name: string) {
    mkdirSync(join(this.path, name), { recursive: true });
    return new Folder(join(this.path, name));
  }

  write(name: string, text: string) {
    writeFileSync(join(this.path, name), text);
  }

  /** Undefined if there is no such file. */
  read(name: string) {
    return existsSync(join(this.path, name)) ? readFileSync(join(this.path, name), "utf8") : undefined;
  }

  git(...args: string[]) {
    return execFileSync("git", args, { cwd: this.path, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** A repository in this folder, whose one commit has `tides.txt`. */
  repository(name: string) {
    const folder = this.child(name);
    folder.write("tides.txt", "high\nlow\n");
    folder.git("init", "--initial-branch=main");
    folder.git("config", "user.name", "Tester");
    folder.git("config", "user.email", "tester@example.com");
    folder.git("add", "--all");
    folder.git("commit", "--message=First");
    return folder;
  }
}

/** Studio is already started, with Git on its path. */
export const test = base.extend<{ root: Folder }>({
  root: async ({ studio }, use) => {
    const root = new Folder(realpathSync(mkdtempSync(join(tmpdir(), "projects-"))));
    await studio.start({ PATH: "/usr/bin:/bin", HOME: root.child("home").path });
    await use(root);
    await studio.kill();
    rmSync(root.path, { recursive: true });
  },
});

import { expect, test } from "vitest";
import { blockedCommand } from "./blockedCommand";

const call = (command: unknown, result: string, failed = true): string | undefined =>
  blockedCommand({ id: "1", name: "terminal", arguments: { command }, result, failed, startedAt: 0 });

test("only a command that failed as a confined one would is offered", () => {
  expect(call("touch /etc/x", "touch: Permission denied")).toBe("touch /etc/x");
  expect(call("touch /etc/x", '{"output": "Permission denied", "exit_code": 1}', false)).toBe("touch /etc/x");
  expect(call("cat log", "Permission denied", false)).toBeUndefined();
  expect(call("make", "No rule to make target")).toBeUndefined();
});

test("a list of words is quoted for the shell", () => {
  expect(call(["bash", "-lc", "echo it's $HOME"], "EACCES")).toBe(String.raw`bash -lc 'echo it'\''s $HOME'`);
});

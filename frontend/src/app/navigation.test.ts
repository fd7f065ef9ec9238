import { expect, test } from "vitest";
import { locate } from "./navigation";

test.each([
  ["/", "inbox", "inbox"],
  ["/chat/abc/debug", "chats", "chat"],
  ["/session-history/deleted", "chats", "deleted"],
  ["/tasks/7", "work", "tasks"],
  ["/dispatches/7", "work", "conductor"],
  ["/projects/7", "workspace", "projects"],
  ["/settings/agents", "settings", "bots"],
  ["/chatter", undefined, undefined],
])("%s belongs to %s, %s", (address, place, part) => {
  const found = locate(address);
  expect([found?.place.name, found?.part.name]).toEqual([place, part]);
});

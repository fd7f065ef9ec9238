import { expect, test } from "vitest";
import { deviceName } from "./deviceName";

test.each([
  ["Safari, iPhone", "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148"],
  ["Chrome, Android", "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/131.0.0.0 Mobile Safari/537.36"],
  ["Edge, Windows", "Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 Chrome/131.0.0.0 Safari/537.36 Edg/131.0.0.0"],
  ["curl/8.5.0", "curl/8.5.0"],
])("a device is called %s", (name, userAgent) => {
  expect(deviceName(userAgent)).toBe(name);
});

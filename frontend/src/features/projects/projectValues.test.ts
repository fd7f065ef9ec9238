import { expect, test } from "vitest";
import { newProjectFields, valuesOf, withoutCredentials } from "./projectValues";

const blank = valuesOf(undefined);

test("a project without a name is named after its folder", () => {
  expect(newProjectFields({ ...blank, path: "/srv/tides/" })).toMatchObject({ name: "tides", createFolder: false });
});

test("a new folder is named after the project, in the home folder by default", () => {
  const fields = newProjectFields({ ...blank, source: "new", name: "Tide tables" });
  expect(fields).toMatchObject({ path: "~/Tide-tables", createFolder: true });
});

test("a long name is kept for the project, and shortened for its folder", () => {
  const name = "潮".repeat(200);
  expect(newProjectFields({ ...blank, source: "new", name })).toMatchObject({ name, path: `~/${"潮".repeat(60)}` });
});

test.each(["https://example.com/a/tides.git", "git@example.com:tides.git", "/srv/tides/"])(
  "a clone of %s is named after the repository",
  (cloneUrl) => {
    const fields = newProjectFields({ ...blank, source: "clone", path: "/code/", cloneUrl });
    expect(fields).toMatchObject({ name: "tides", path: "/code/tides", cloneUrl });
  },
);

test("a token is taken out of an address, and an SSH user is not", () => {
  expect(withoutCredentials("https://me:secret@example.com/a.git")).toBe("https://example.com/a.git");
  expect(withoutCredentials("ssh://git@example.com/a.git")).toBe("ssh://git@example.com/a.git");
});

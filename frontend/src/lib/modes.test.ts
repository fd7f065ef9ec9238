import { expect, test } from "vitest";
import { confinementOn } from "./modes";

test("a mode that a backend cannot enforce becomes a stricter one, or is refused", () => {
  expect(confinementOn({ confinement: "ask", enforceableModes: ["plan", "ask", "full"] }, "workspace")).toBe("ask");
  expect(confinementOn({ confinement: "workspace", enforceableModes: ["plan", "workspace"] }, "ask")).toBe("refused");
  expect(confinementOn({ confinement: "unconfined", enforceableModes: [] }, "plan")).toBe("refused");
  expect(confinementOn({ confinement: "unconfined", enforceableModes: [] }, null)).toBe("unconfined");
  expect(confinementOn({ confinement: "no_tools", enforceableModes: [] }, "plan")).toBe("no_tools");
});

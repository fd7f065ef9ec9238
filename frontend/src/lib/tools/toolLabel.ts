import i18next from "i18next";
import type { Schemas } from "~/lib/api/client";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { kindOf, subjectOf } from "./toolSummary";

/** A common tool is named by what it does, and any other by its own name. */
export function toolLabel(tool: { name: string }): string {
  const kind = kindOf(tool);
  if (kind !== "other") return i18next.t(`tools.kinds.${kind}`);
  return revealHiddenChars(
    tool.name
      .replace(/^mcp_+/, "")
      .replace("__", ": ")
      .replaceAll("_", " "),
  );
}

/** What a running turn is doing, in one line. It has no step while the model writes. */
export function describeStep(step: Schemas["CurrentStep"] | null | undefined): string {
  if (!step) return i18next.t("inbox.writing");
  const call = { name: step.tool, arguments: step.arguments };
  return [toolLabel(call), revealHiddenChars(subjectOf(call).replace(/\s+/g, " "))].filter(Boolean).join(" · ");
}

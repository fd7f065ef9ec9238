// What an undo or a rewind did. It is kept outside React, because a rewind reports in the chat that it opens.

import i18next from "i18next";
import { offerUndo, reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { createStore } from "~/lib/store";

export interface LeftFile extends Pick<Schemas["UndoConflict"], "path" | "reason"> {
  /** The undo that left it alone. */
  undoId: string;
}

export interface UndoReport {
  kind: "undo" | "redo" | "rewind";
  sessionKey: string;
  /** The undos that restored something, oldest first. */
  undoIds: string[];
  restored: string[];
  merged: string[];
  left: LeftFile[];
}

export const undoReport = createStore<UndoReport | undefined>(undefined);

export function emptyReport(kind: UndoReport["kind"], sessionKey: string): UndoReport {
  return { kind, sessionKey, undoIds: [], restored: [], merged: [], left: [] };
}

/** Adds the result of an undo, which settles the files at `retried`. */
export function withResult(report: UndoReport, result: Schemas["UndoResult"], retried: string[] = []): UndoReport {
  const { undoId, restored, reasons } = result;
  return {
    ...report,
    undoIds: restored.length > 0 ? [...report.undoIds, undoId] : report.undoIds,
    restored: [...new Set([...report.restored, ...restored])],
    left: [
      ...report.left.filter(({ path }) => !retried.includes(path)),
      ...reasons.map((left) => ({ ...left, undoId })),
    ],
  };
}

/** Undoes undos, newest first, and shows what that did. */
export async function reverseUndos({
  kind,
  sessionKey,
  undoIds,
}: Pick<UndoReport, "kind" | "sessionKey" | "undoIds">): Promise<void> {
  let report = emptyReport(kind === "redo" ? "undo" : "redo", sessionKey);
  for (const id of undoIds.toReversed()) {
    report = withResult(report, await call(api.POST("/api/undos/{id}/undo", { params: { path: { id } }, body: {} })));
  }
  undoReport.set(report);
}

/** The user has just read what a rewind would restore, so only what it left alone needs a dialog. */
export function reportRewind(result: Schemas["Rewound"]): void {
  const report = withResult(emptyReport("rewind", result.sessionKey), result);
  if (report.left.length > 0) {
    undoReport.set(report);
  } else if (report.restored.length > 0) {
    offerUndo(i18next.t("rewind.done", { count: report.restored.length }), () =>
      reverseUndos(report).catch((error: Error) => reportFailure(i18next.t("undo.failed"), error)),
    );
  }
}

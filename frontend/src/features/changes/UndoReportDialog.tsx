// Says what an undo restored and what it left alone, and lets the user settle each file that was left.

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { PathList } from "~/components/domain/changes/PathList";
import {
  type LeftFile,
  reverseUndos,
  type UndoReport,
  undoReport,
  withResult,
} from "~/components/domain/changes/undoReport";
import { Button } from "~/components/ui/Button";
import { Dialog } from "~/components/ui/Dialog";
import { FormError } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { MergeDialog } from "./MergeDialog";

/** These go back through their revisions, and not through a checkpoint. */
const isMemoryOrSkill = ({ path }: LeftFile): boolean => path.startsWith("~/.hermes/");

const RETRY_LABELS = {
  changed_since: "undo.overwrite",
  uncertain: "undo.anyway",
  not_written: "common.retry",
} as const;

export function UndoReportDialog({ report }: { report: UndoReport }): ReactNode {
  const { t } = useTranslation();
  const [merging, setMerging] = useState<LeftFile>();
  const { kind, sessionKey, undoIds, restored, merged, left } = report;
  const close = (): void => undoReport.set(undefined);

  const retry = useMutation({
    mutationFn: async (files: [LeftFile, ...LeftFile[]]) => {
      const [{ undoId: id, reason }] = files;
      const body = { paths: files.map(({ path }) => path), force: reason === "changed_since" };
      const result = await call(api.POST("/api/undos/{id}/retry", { params: { path: { id } }, body }));
      undoReport.set(withResult(report, result, body.paths));
    },
  });

  const reverse = useMutation({ mutationFn: () => reverseUndos(report) });
  const isBusy = retry.isPending || reverse.isPending;

  if (merging) {
    const onMerged = (): void => {
      undoReport.set({ ...report, merged: [...merged, merging.path], left: left.filter((file) => file !== merging) });
      setMerging(undefined);
    };
    return (
      <MergeDialog file={merging} sessionKey={sessionKey} onMerged={onMerged} onClose={() => setMerging(undefined)} />
    );
  }

  const actionsFor = (file: LeftFile): ReactNode => {
    const { reason } = file;
    if (isMemoryOrSkill(file) || !(reason in RETRY_LABELS)) return undefined;
    return (
      <>
        {reason === "changed_since" && (
          <Button ignoreDoubleClick disabled={isBusy} onClick={() => setMerging(file)}>
            {t("undo.merge.action")}
          </Button>
        )}
        <Button
          ignoreDoubleClick
          variant={reason === "not_written" ? "plain" : "danger"}
          disabled={isBusy}
          onClick={() => retry.mutate([file])}
        >
          {t(RETRY_LABELS[reason as keyof typeof RETRY_LABELS])}
        </Button>
      </>
    );
  };

  const [firstUncertain, ...laterUncertain] = left.filter(({ reason }) => reason === "uncertain");
  const alsoUncertain = laterUncertain.filter(({ undoId }) => undoId === firstUncertain?.undoId);
  const hasEffect = restored.length + merged.length > 0;
  const title = t(hasEffect || kind === "rewind" ? `undo.titles.${kind}` : "undo.titles.nothing");

  return (
    <Dialog label={title} onClose={close}>
      <div className="grid grid-cols-1 gap-4 p-6">
        <h2 className="font-heading font-semibold text-base">{title}</h2>
        {!hasEffect && left.length === 0 && <p className="text-muted">{t("undo.alreadySo")}</p>}
        <PathList title={t("undo.restored")} items={restored.map((text) => ({ text }))} />
        <PathList title={t("undo.merged")} items={merged.map((text) => ({ text }))} />
        <PathList
          title={t("undo.leftAlone")}
          items={left.map((file) => ({
            text: file.path,
            note: t(`undo.reasons.${file.reason}`),
            actions: actionsFor(file),
          }))}
        />
        <FormError>{(retry.submittedAt > reverse.submittedAt ? retry : reverse).error?.message}</FormError>
        <div className="flex flex-wrap justify-end gap-2">
          {firstUncertain && alsoUncertain.length > 0 && (
            <Button
              ignoreDoubleClick
              variant="danger"
              disabled={isBusy}
              onClick={() => retry.mutate([firstUncertain, ...alsoUncertain])}
            >
              {t("undo.allAnyway", { files: alsoUncertain.length + 1 })}
            </Button>
          )}
          {undoIds.length > 0 && (
            <Button ignoreDoubleClick disabled={isBusy} onClick={() => reverse.mutate()}>
              {t(kind === "redo" ? "undo.again" : "undo.redo")}
            </Button>
          )}
          <Button ignoreDoubleClick variant="primary" onClick={close}>
            {t("common.close")}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}

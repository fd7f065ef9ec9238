import { ArrowTurnBackwardIcon, ArrowTurnForwardIcon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import type { ChangedFile } from "~/components/domain/changes/changeList";
import { PathList } from "~/components/domain/changes/PathList";
import { emptyReport, reverseUndos, undoReport, withResult } from "~/components/domain/changes/undoReport";
import { Button } from "~/components/ui/Button";
import { FormDialog } from "~/components/ui/Dialog";
import { FormError } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";

interface Props {
  sessionKey: string;
  runId: string;
  changes: Schemas["TurnChanges"];
  /** With none chosen, the whole turn is undone. */
  chosen: ChangedFile[];
  onUndone: () => void;
}

export function UndoBar({ sessionKey, runId, changes: { undoId, undone }, chosen, onUndone }: Props): ReactNode {
  const { t } = useTranslation();
  const [isAsking, setAsking] = useState(false);
  // Naming a file tells the server to take its change back, whoever made it.
  const uncertain = chosen.filter((file) => file.uncertain);

  const undo = useMutation({
    mutationFn: () => {
      const paths = chosen.length > 0 ? chosen.flatMap(({ path, from }) => (from ? [path, from] : path)) : undefined;
      return call(api.POST("/api/runs/{id}/undo", { params: { path: { id: runId } }, body: { paths } }));
    },
    onSuccess: (result) => {
      undoReport.set(withResult(emptyReport("undo", sessionKey), result));
      onUndone();
    },
    onSettled: () => setAsking(false),
  });

  const redo = useMutation({ mutationFn: (id: string) => reverseUndos({ kind: "undo", sessionKey, undoIds: [id] }) });
  const isBusy = undo.isPending || redo.isPending;

  return (
    <>
      {undoId && <span className="text-warning text-xs">{t(undone ? "undo.undone" : "undo.partlyUndone")}</span>}
      {undoId && (
        <Button ignoreDoubleClick icon={ArrowTurnForwardIcon} disabled={isBusy} onClick={() => redo.mutate(undoId)}>
          {t("undo.redo")}
        </Button>
      )}
      {!undone && (
        <Button
          ignoreDoubleClick
          icon={ArrowTurnBackwardIcon}
          disabled={isBusy}
          onClick={() => (uncertain.length > 0 ? setAsking(true) : undo.mutate())}
        >
          {chosen.length > 0 ? t("undo.chosen", { count: chosen.length }) : t("undo.turn")}
        </Button>
      )}
      <div className="w-full empty:hidden">
        <FormError>{(undo.submittedAt > redo.submittedAt ? undo : redo).error?.message}</FormError>
      </div>
      {isAsking && (
        <FormDialog
          danger
          label={t("undo.askUncertain")}
          action={t("undo.anyway")}
          busy={isBusy}
          onSubmit={() => undo.mutate()}
          onClose={() => setAsking(false)}
        >
          <p className="text-muted">{t("undo.askUncertainDetail")}</p>
          <PathList title={t("changes.marks.uncertain")} items={uncertain.map(({ path }) => ({ text: path }))} />
        </FormDialog>
      )}
    </>
  );
}

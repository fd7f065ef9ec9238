// Takes a turn's change out of a file that has been changed since, keeping the later changes.

import { useQuery } from "@tanstack/react-query";
import { createPatch } from "diff";
import { type ReactNode, useDeferredValue, useMemo } from "react";
import { useTranslation } from "react-i18next";
import { DiffView } from "~/components/domain/changes/DiffView";
import type { LeftFile } from "~/components/domain/changes/undoReport";
import { Button } from "~/components/ui/Button";
import { Dialog, FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { api, call, hasStatus, type Schemas } from "~/lib/api/client";
import { refreshActiveQueries } from "~/lib/api/queries";
import { type Conflict, useForm } from "~/lib/form";

const CONFLICT_MARKER = /^(<{7} now|>{7} before)\r?$/m;
const DIFF_TIMEOUT_MS = 300;

interface Props {
  file: LeftFile;
  sessionKey: string;
  onMerged: () => void;
  onClose: () => void;
}

function showFirstConflict(field: HTMLTextAreaElement | null): void {
  const start = field?.value.search(CONFLICT_MARKER) ?? -1;
  if (!field || start < 0) return;
  field.setSelectionRange(start, start);
  const linesAbove = field.value.slice(0, start).split("\n").length - 1;
  field.scrollTop = linesAbove * Number.parseFloat(getComputedStyle(field).lineHeight);
}

function MergeForm({
  file,
  sessionKey,
  proposal,
  onMerged,
  onClose,
}: Props & { proposal: Schemas["MergeProposal"] }): ReactNode {
  const { t } = useTranslation();
  const { path, undoId: id } = file;
  const { current, merged, version } = proposal;
  // A text area turns every line ending into a line feed.
  const withOwnEndings = (text: string): string =>
    text !== merged && current.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text;

  const form = useForm({
    draft: `merge/${sessionKey}/${id}/${path}`,
    about: sessionKey,
    // One field, so that typed text keeps the version that it began from and cannot overwrite a later one.
    saved: { merge: { text: merged, version } },
    save: async ({ values: { merge }, headers }) => {
      if (CONFLICT_MARKER.test(merge.text)) throw new Error(t("undo.merge.markersLeft"));
      const body = { path, content: withOwnEndings(merge.text), version: merge.version };
      await call(api.POST("/api/undos/{id}/merge", { params: { path: { id } }, headers, body })).catch(
        async (error) => {
          if (hasStatus(error, 409)) await refreshActiveQueries();
          throw error;
        },
      );
    },
    onSaved: onMerged,
  });

  const { merge } = form.values;
  const changedSince: Conflict = {
    field: "merge",
    label: path,
    theirs: current,
    resolve: (winner) => {
      form.discard();
      if (winner === "mine") form.set({ merge: { text: merge.text, version } });
    },
  };

  const result = useDeferredValue(withOwnEndings(merge.text));
  const diff = useMemo(() => createPatch("", current, result, "", "", { timeout: DIFF_TIMEOUT_MS }), [current, result]);

  return (
    <FormDialog
      label={t("undo.merge.title", { path })}
      action={t("undo.merge.save")}
      form={{ ...form, conflicts: merge.version === version || form.busy ? [] : [changedSince] }}
      onClose={onClose}
    >
      {proposal.hasConflicts ? (
        <Notice tone="attention" title={t("undo.merge.overlap")} detail={t("undo.merge.overlapDetail")} />
      ) : (
        <p className="text-muted">{t("undo.merge.clean")}</p>
      )}
      <Labelled label={t("undo.merge.text")}>
        <TextArea
          ref={showFirstConflict}
          rows={10}
          wrap="off"
          spellCheck={false}
          dir="ltr"
          className="font-mono text-xs"
          value={merge.text}
          onChange={({ target }) => form.set({ merge: { ...merge, text: target.value } })}
        />
      </Labelled>
      {diff && result !== current && (
        <section className="grid grid-cols-1 gap-1">
          <h3 className="text-muted">{t("undo.merge.effect")}</h3>
          <div className="overflow-clip rounded-lg border bg-panel">
            <DiffView path={path} diff={diff} />
          </div>
        </section>
      )}
    </FormDialog>
  );
}

export function MergeDialog(props: Props): ReactNode {
  const { t } = useTranslation();
  const { path, undoId: id } = props.file;

  const query = useQuery({
    queryKey: ["merge-proposal", id, path],
    queryFn: () => call(api.GET("/api/undos/{id}/merge", { params: { path: { id }, query: { path } } })),
    gcTime: 0,
  });

  if (query.data) return <MergeForm {...props} proposal={query.data} />;
  return (
    <Dialog label={t("undo.merge.title", { path })} onClose={props.onClose}>
      <QueryState query={query}>{() => null}</QueryState>
      <Button className="m-4 self-end" onClick={props.onClose}>
        {t("common.back")}
      </Button>
    </Dialog>
  );
}

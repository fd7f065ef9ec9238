// An editor for a file that others may also write. Edits are kept as a draft until they are saved or discarded.

import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Markdown } from "~/components/markdown/Markdown";
import { Button } from "~/components/ui/Button";
import { Disclosure } from "~/components/ui/Disclosure";
import { Notice } from "~/components/ui/Notice";
import { Skeleton } from "~/components/ui/QueryState";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { hasStatus } from "~/lib/api/client";
import { dropDraft, readDraft, saveDraft, useDraft } from "~/lib/drafts";
import { formatCount } from "~/lib/format";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";

const CodeEditor = lazy(() => import("./CodeEditor"));

interface Draft {
  text: string;
  /** The file's version when editing began. */
  base: string;
}

interface Props {
  /** The draft's key, unique to this file. */
  id: string;
  path: string;
  stored: { content: string; version: string; limit?: number | null };
  line?: number;
  /** Saves, and returns the new version. `overwrites` is true when the save replaces someone else's change. */
  write: (content: string, version: string, overwrites: boolean) => Promise<string>;
  reload: () => Promise<unknown>;
  /** Beside the name, before the buttons. */
  children?: ReactNode;
  /** The content of a third tab, which shows the file's revisions. */
  history?: ReactNode;
  /** The saved file as it looks. Markdown has a preview without this. */
  preview?: ReactNode;
}

export function TextEditor({ id, path, stored, line, write, reload, children, history, preview }: Props): ReactNode {
  const { t } = useTranslation();
  const draft = useDraft<Draft>(id);
  const [view, setView] = useState("edit");
  const setDraft = (next?: Draft): void => (next ? saveDraft(id, next) : dropDraft(id));
  // A missing file has no version. If the file is deleted while open, its last content stays on screen.
  const [lastStored, setLastStored] = useState<Props["stored"]>();
  if (stored.version && stored.version !== lastStored?.version) setLastStored(stored);
  const deletedFile = stored.version ? undefined : lastStored;
  const text = draft?.text ?? (deletedFile ?? stored).content;

  const save = useMutation({
    gcTime: 0,
    mutationFn: async ({ text, base }: Draft) => {
      const overwrites = base !== readDraft<Draft>(id)?.base;
      const version = await write(text, base, overwrites).finally(reload);
      const latest = readDraft<Draft>(id);
      setDraft(latest && latest.text !== text ? { ...latest, base: version } : undefined);
    },
  });

  const hasConflict =
    !deletedFile && !!draft && draft.base !== stored.version && draft.text !== stored.content && !save.isPending;
  // If the draft equals the stored file, a save succeeded although its reply was lost.
  const isSaved = !deletedFile && !!draft && draft.text === stored.content && !save.isPending;

  useEffect(() => {
    if (isSaved) dropDraft(id);
  }, [isSaved, id]);

  const canSave = !deletedFile && !!draft && !hasConflict && !save.isPending;

  useShortcut(SHORTCUTS.editor.save, () => {
    if (canSave) save.mutate(draft);
  });

  const views = [
    ["edit", t("editor.edit")],
    ...(preview || /\.md$/i.test(path) ? [["preview", t("editor.preview")] as const] : []),
    ...(history ? [["history", t("revisions.title")] as const] : []),
  ] as const;

  const showsSaved = view === "preview" && !!preview;
  const used = stored.limit ? [...text.trim()].length : 0;

  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex flex-wrap items-center gap-2 border-line-subtle border-b px-3 py-2">
        <h2 className="min-w-32 flex-1 truncate font-mono" title={path}>
          {path}
        </h2>
        {stored.limit && (
          <span className={clsx("text-xs", used > stored.limit ? "text-danger" : "text-muted")}>
            {t(used > stored.limit ? "editor.overLimit" : "editor.limit", {
              used: formatCount(used),
              limit: formatCount(stored.limit),
            })}
          </span>
        )}
        {draft && <span className="text-warning text-xs">{t("editor.unsaved")}</span>}
        {views.length > 1 && (
          <SegmentedControl<string> label={t("editor.view")} choices={views} value={view} onChange={setView} />
        )}
        {draft && (
          <Button variant="quiet" onClick={() => setDraft()}>
            {t("editor.discard")}
          </Button>
        )}
        <Button
          variant={canSave ? "primary" : "plain"}
          disabled={!canSave}
          onClick={() => {
            if (draft) save.mutate(draft);
          }}
        >
          {t("common.save")}
        </Button>
        {children}
      </div>
      {deletedFile && (
        <div className="p-3">
          <Notice
            tone="error"
            title={t("editor.gone")}
            detail={t("editor.goneDetail")}
            actions={
              <Button disabled={save.isPending} onClick={() => save.mutate({ text, base: "" })}>
                {t("editor.saveAgain")}
              </Button>
            }
          />
        </div>
      )}
      {hasConflict && (
        <div className="grid max-h-[50%] grid-cols-1 gap-1 overflow-y-auto p-3">
          <Notice
            tone="error"
            title={t("editor.conflict")}
            detail={t("editor.conflictDetail")}
            actions={
              <>
                <Button onClick={() => setDraft()}>{t("editor.takeTheirs")}</Button>
                <Button variant="danger" onClick={() => save.mutate({ text, base: stored.version })}>
                  {t("editor.overwrite")}
                </Button>
              </>
            }
          />
          <Disclosure summary={t("editor.theirs")}>
            <pre className="wrap-anywhere whitespace-pre-wrap text-xs">{stored.content}</pre>
          </Disclosure>
        </div>
      )}
      {save.error && (draft || deletedFile) && !(hasConflict && hasStatus(save.error, 409)) && (
        <div className="p-3">
          <Notice tone="error" title={t("editor.notSaved")} detail={save.error.message} />
        </div>
      )}
      <div className={clsx("min-h-0 flex-1 flex-col", view === "edit" ? "flex" : "hidden")}>
        <Suspense fallback={<Skeleton />}>
          <CodeEditor
            key={id}
            path={path}
            text={text}
            line={line}
            onChange={(typed) => {
              if (typed === stored.content) setDraft();
              else setDraft({ text: typed, base: readDraft<Draft>(id)?.base ?? stored.version });
            }}
          />
        </Suspense>
      </div>
      {showsSaved && draft && <p className="px-3 py-2 text-warning text-xs">{t("editor.previewOfSaved")}</p>}
      {showsSaved && preview}
      {view !== "edit" && !showsSaved && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <div tabIndex={0} className="overflow-y-auto p-4 -outline-offset-2">
          {view === "history" ? history : <Markdown text={text.replace(/^---\n.*?\n---\n/s, "")} streaming={false} />}
        </div>
      )}
    </div>
  );
}

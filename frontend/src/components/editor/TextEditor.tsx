// A file that somebody else may write too. What is typed stays until it is saved or given up.

import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Choices } from "~/components/Choices";
import { Disclosure } from "~/components/Disclosure";
import { Skeleton } from "~/components/Loaded";
import { Markdown } from "~/components/markdown/Markdown";
import { Notice } from "~/components/Notice";
import { hasStatus } from "~/lib/api";
import { dropDraft, keepDraft, readDraft, useDraft } from "~/lib/drafts";
import { formatCount } from "~/lib/format";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";

const CodeEditor = lazy(() => import("./CodeEditor"));

interface Draft {
  text: string;
  /** The version that it was begun from. */
  base: string;
}

interface Props {
  /** Tells it from every other file. */
  id: string;
  path: string;
  stored: { content: string; version: string; limit?: number | null };
  line?: number;
  /** Gives the new version. With `overwrites`, what it replaces is somebody else's change. */
  write: (content: string, version: string, overwrites: boolean) => Promise<string>;
  reload: () => Promise<unknown>;
  /** Beside the name, before the buttons. */
  children?: ReactNode;
  /** A third view, of its revisions. */
  history?: ReactNode;
}

export function TextEditor({ id, path, stored, line, write, reload, children, history }: Props): ReactNode {
  const [{ t }, draft, [view, setView]] = [useTranslation(), useDraft<Draft>(id), useState("edit")];
  const setDraft = (next?: Draft): void => (next ? keepDraft(id, next) : dropDraft(id));
  // A file that is not there has no version. One that goes while it is open stays on screen as it last was.
  const [last, setLast] = useState<Props["stored"]>();
  if (stored.version && stored.version !== last?.version) setLast(stored);
  const gone = stored.version ? undefined : last;
  const text = draft?.text ?? (gone ?? stored).content;
  const save = useMutation({
    gcTime: 0,
    mutationFn: async ({ text, base }: Draft) => {
      const version = await write(text, base, base !== readDraft<Draft>(id)?.base).finally(reload);
      const now = readDraft<Draft>(id);
      setDraft(now && now.text !== text ? { ...now, base: version } : undefined);
    },
  });
  const isOvertaken =
    !gone && !!draft && draft.base !== stored.version && draft.text !== stored.content && !save.isPending;
  // So ends a save that arrived though its answer did not.
  const isSaved = !gone && !!draft && draft.text === stored.content && !save.isPending;
  useEffect(() => {
    if (isSaved) dropDraft(id);
  }, [isSaved, id]);
  const canSave = !gone && !!draft && !isOvertaken && !save.isPending;
  useShortcut(SHORTCUTS.editor.save, () => canSave && save.mutate(draft));
  const views = [
    ["edit", t("editor.edit")],
    ...(/\.md$/i.test(path) ? [["preview", t("editor.preview")] as const] : []),
    ...(history ? [["history", t("revisions.title")] as const] : []),
  ] as const;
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
          <Choices<string> label={t("editor.view")} choices={views} value={view} onChange={setView} />
        )}
        {draft && (
          <Button look="quiet" onClick={() => setDraft()}>
            {t("editor.discard")}
          </Button>
        )}
        <Button look={canSave ? "primary" : "plain"} disabled={!canSave} onClick={() => draft && save.mutate(draft)}>
          {t("common.save")}
        </Button>
        {children}
      </div>
      {gone && (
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
      {isOvertaken && (
        <div className="grid max-h-[50%] grid-cols-1 gap-1 overflow-y-auto p-3">
          <Notice
            tone="error"
            title={t("editor.conflict")}
            detail={t("editor.conflictDetail")}
            actions={
              <>
                <Button onClick={() => setDraft()}>{t("editor.takeTheirs")}</Button>
                <Button look="danger" onClick={() => save.mutate({ text, base: stored.version })}>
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
      {save.error && (draft || gone) && !(isOvertaken && hasStatus(save.error, 409)) && (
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
            onChange={(typed) =>
              setDraft(
                typed === stored.content
                  ? undefined
                  : { text: typed, base: readDraft<Draft>(id)?.base ?? stored.version },
              )
            }
          />
        </Suspense>
      </div>
      {view !== "edit" && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <div tabIndex={0} className="overflow-y-auto p-4 -outline-offset-2">
          {view === "history" ? history : <Markdown text={text.replace(/^---\n.*?\n---\n/s, "")} growing={false} />}
        </div>
      )}
    </div>
  );
}

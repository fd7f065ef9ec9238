// A list of changed files with their diffs, for a turn, a chat, a repository or a worktree.

import { FileEditIcon } from "@hugeicons/core-free-icons";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { Notice } from "~/components/ui/Notice";
import { SearchField } from "~/components/ui/SearchField";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { storedChoice } from "~/lib/storage";
import { useStore } from "~/lib/store";
import { ChangeTotals } from "./ChangeTotals";
import { CommentsBar } from "./CommentsBar";
import type { ChangedFile, ChangeList, ContentScope } from "./changeList";
import { useComments } from "./comments";
import { FileChange } from "./FileChange";
import { FileLabel } from "./FileLabel";

const LAYOUTS = ["unified", "split"] as const;
const chosenLayout = storedChoice("diffLayout", LAYOUTS, "unified");

const PAGE_FILES = 100;
const FILES_WITHOUT_FILTER = 10;
const FILES_OPEN_AT_FIRST = 20;
const LINES_OPEN_AT_FIRST = 1500;

interface Props extends ContentScope {
  list: ChangeList;
  /** Fetches the list with only this file, for a diff that was too large to come with the others. */
  loadFile: (path: string) => Promise<ChangeList>;
  /** Sends the comments on lines. Without it, lines take no comments. */
  onComments?: (message: string) => Promise<void>;
  /** The session or card that unsent comments belong to. By default they belong to the worktree or the project. */
  commentsAbout?: string;
  fileActions?: (file: ChangedFile) => ReactNode;
}

function openAtFirst(files: ChangedFile[]): Set<string> {
  const paths = new Set<string>();
  let lines = 0;
  for (const { path, diffOmitted, addedLines, removedLines } of files.slice(0, FILES_OPEN_AT_FIRST)) {
    if (diffOmitted || lines > LINES_OPEN_AT_FIRST) continue;
    paths.add(path);
    lines += addedLines + removedLines;
  }
  return paths;
}

export function ChangeReview(props: Props): ReactNode {
  const { list, loadFile, projectId, worktreeId, onComments, commentsAbout, fileActions } = props;
  const { t } = useTranslation();
  const id = useId();
  const layout = useStore(chosenLayout);
  const comments = useComments(`review/${commentsAbout ?? worktreeId ?? projectId}`, commentsAbout);
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(PAGE_FILES);
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  const wanted = filter.trim().toLowerCase();
  const matching = list.changes.filter(({ path }) => path.toLowerCase().includes(wanted));
  const shown = matching.slice(0, limit);
  const startsOpen = openAtFirst(matching);
  const isOpen = (path: string): boolean => toggled.get(path) ?? startsOpen.has(path);
  const setOpen = (path: string, open: boolean): void => setToggled(new Map(toggled).set(path, open));

  const goTo = (path: string, index: number): void => {
    setOpen(path, true);
    const section = document.getElementById(`${id}-${index}`);
    section?.querySelector("button")?.focus({ preventScroll: true });
    requestAnimationFrame(() => section?.scrollIntoView({ block: "start" }));
  };

  const files = (
    <>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <ChangeTotals totals={list.totals} />
        <SegmentedControl
          label={t("changes.layout")}
          choices={LAYOUTS.map((choice) => [choice, t(`changes.layouts.${choice}`)] as const)}
          value={layout}
          onChange={chosenLayout.set}
        />
      </div>
      {(list.changes.length > FILES_WITHOUT_FILTER || filter) && (
        <SearchField label={t("changes.filter")} value={filter} onChange={setFilter} />
      )}
      {matching.length === 0 && <p className="text-muted">{t("changes.noMatch")}</p>}
      {shown.length > 1 && (
        <ul aria-label={t("changes.fileList")} className="max-h-48 overflow-y-auto rounded-lg border p-1">
          {shown.map((file, index) => (
            <li key={file.path}>
              <button
                type="button"
                onClick={() => goTo(file.path, index)}
                className="flex w-full rounded-md px-2 text-left -outline-offset-2 hover:bg-hover"
              >
                <FileLabel file={file} />
              </button>
            </li>
          ))}
        </ul>
      )}
      {onComments && <p className="text-muted text-xs">{t("changes.comments.hint")}</p>}
      {shown.map((file, index) => (
        <FileChange
          key={file.path}
          id={`${id}-${index}`}
          file={file}
          scope={{ projectId, worktreeId }}
          isSplit={layout === "split"}
          comments={onComments && comments}
          loadFile={loadFile}
          actions={fileActions?.(file)}
          isOpen={isOpen(file.path)}
          onToggle={() => setOpen(file.path, !isOpen(file.path))}
        />
      ))}
      {matching.length > limit && (
        <Button onClick={() => setLimit(limit + PAGE_FILES)}>
          {t("changes.moreFiles", { count: matching.length - limit })}
        </Button>
      )}
    </>
  );

  return (
    <div className="isolate grid grid-cols-1 content-start gap-3">
      {list.missed && <Notice tone="attention" title={t("changes.missed")} detail={list.missed} />}
      {list.changes.length > 0 && files}
      {list.changes.length === 0 && !list.missed && <EmptyState icon={FileEditIcon} title={t("changes.none")} />}
      {onComments && <CommentsBar comments={comments} onSend={onComments} />}
    </div>
  );
}

// Shows a file as what it is. Each kind's code is fetched when a file of that kind is first opened.

import { Alert02Icon, Download04Icon, File01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { CatchBoundary } from "@tanstack/react-router";
import { type ComponentType, lazy, type ReactNode, Suspense, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState, Skeleton } from "~/components/ui/QueryState";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { hasStatus } from "~/lib/api/client";
import type { AsOf } from "~/lib/asOf";
import { download } from "~/lib/download";
import { formatSize } from "~/lib/format";
import { FILE_KINDS, type FileKind, kindOf } from "./fileKinds";
import {
  downloadUrl,
  type FolderScope,
  type Listing,
  listingQuery,
  nameOf,
  parentOf,
  type ViewedFile,
} from "./folderFiles";
import { ViewerNote } from "./ViewerParts";

const MediaViewer = lazy(() => import("./MediaViewer"));

const VIEWERS: Record<FileKind, ComponentType<{ file: ViewedFile }>> = {
  page: lazy(() => import("./PageViewer")),
  markdown: lazy(() => import("./MarkdownViewer")),
  image: MediaViewer,
  audio: MediaViewer,
  video: MediaViewer,
  pdf: lazy(() => import("./PdfViewer")),
  delimited: lazy(() => import("./DelimitedViewer")),
  spreadsheet: lazy(() => import("./SpreadsheetViewer")),
  word: lazy(() => import("./WordViewer")),
  text: lazy(() => import("./TextViewer")),
};

function ViewerFailure({ error }: { error: unknown }): ReactNode {
  const { t } = useTranslation();
  return <EmptyState icon={Alert02Icon} title={t("errors.load")} description={String(error)} />;
}

function Content({ file, kind }: { file: ViewedFile; kind: FileKind }): ReactNode {
  const { t } = useTranslation();
  const { maxBytes } = FILE_KINDS[kind];
  const Viewer = VIEWERS[kind];
  if (file.size === 0) return <EmptyState icon={File01Icon} title={t("viewers.empty")} />;
  if (maxBytes && file.size > maxBytes) {
    const title = t("viewers.tooLarge", { limit: formatSize(maxBytes) });
    return <EmptyState icon={File01Icon} title={title} description={t("viewers.downloadIt")} />;
  }
  return (
    <CatchBoundary getResetKey={() => `${kind} ${file.modifiedAt}`} errorComponent={ViewerFailure}>
      <Suspense fallback={<Skeleton />}>
        <Viewer file={file} />
      </Suspense>
    </CatchBoundary>
  );
}

function OpenedFile({ file }: { file: ViewedFile }): ReactNode {
  const { t } = useTranslation();
  const [view, setView] = useState<"preview" | "source">("preview");
  const ownKind = kindOf(file.path);
  // Only the present has an address under which a page can load its assets.
  const isPastPage = ownKind === "page" && file.at !== undefined;
  const isPastHtml = isPastPage && !/\.svg$/i.test(file.path);
  const previewKind = isPastPage ? "image" : ownKind;

  return (
    <>
      <div className="flex shrink-0 items-center gap-2 border-line-subtle border-b py-1 pr-2 pl-3">
        <span className="flex-1 font-mono text-muted text-xs">{formatSize(file.size)}</span>
        {FILE_KINDS[ownKind].hasSource && !isPastHtml && (
          <SegmentedControl
            label={t("editor.view")}
            choices={[
              ["preview", t("editor.preview")],
              ["source", t("viewers.source")],
            ]}
            value={view}
            onChange={setView}
          />
        )}
        <IconButton
          icon={Download04Icon}
          label={t("viewers.download")}
          onClick={({ detail }) => detail < 2 && download(nameOf(file.path), downloadUrl(file))}
        />
      </div>
      {isPastHtml && <ViewerNote>{t("viewers.pastPage")}</ViewerNote>}
      <Content file={file} kind={view === "source" || isPastHtml ? "text" : previewKind} />
    </>
  );
}

interface Props extends FolderScope {
  /** Relative to the folder, or absolute and inside it. */
  path: string;
  at?: AsOf;
}

/** It fills a flex column, and scrolls by itself. */
export function FileViewer({ path, at, sessionKey, projectId, worktreeId }: Props): ReactNode {
  const { t } = useTranslation();
  const scope = { sessionKey, projectId, worktreeId };
  // A pattern spares listing the whole folder, but only the present can be listed by one.
  const listing = useQuery(listingQuery({ scope, path: at === undefined ? `${path}*` : parentOf(path), at }));
  const missing = (
    <EmptyState icon={File01Icon} title={t(at === undefined ? "viewers.missing" : "viewers.missingThen")} />
  );

  const show = ({ entries, base, inexact }: Listing): ReactNode => {
    const entry = entries.find(({ name, type }) => name === nameOf(path) && type === "file");
    const file = entry && { scope, at, base, path: entry.path, size: entry.size, modifiedAt: entry.modifiedAt };
    return (
      <>
        {inexact && <ViewerNote>{t("viewers.inexact")}</ViewerNote>}
        {file ? <OpenedFile key={file.path} file={file} /> : missing}
      </>
    );
  };

  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      {hasStatus(listing.error, 404) ? missing : <QueryState query={listing}>{show}</QueryState>}
    </div>
  );
}

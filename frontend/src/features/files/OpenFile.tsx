import { Download04Icon, File01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { TextEditor } from "~/components/editor/TextEditor";
import { Button, IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { FileViewer } from "~/components/viewers/FileViewer";
import { FILE_KINDS, kindOf } from "~/components/viewers/fileKinds";
import { hasStatus } from "~/lib/api/client";
import { download } from "~/lib/download";
import { useIsReadOnly } from "~/lib/rights";
import { PastText } from "./PastText";
import { PreviewedFile } from "./PreviewedFile";
import { changeFiles, downloadUrl, fileQuery } from "./queries";
import { type FileScope, fileDraftKey } from "./scope";

interface Props {
  scope: FileScope;
  path: string;
  line?: number;
  /** The viewers find a project, a worktree and the active profile's workspace, but not another profile's. */
  hasViewers: boolean;
}

export function OpenFile({ scope, path, line, hasViewers }: Props): ReactNode {
  const { t } = useTranslation();
  const kind = hasViewers ? kindOf(path) : "text";
  const { hasSource } = FILE_KINDS[kind];
  const isPast = scope.at !== undefined;
  const readOnly = useIsReadOnly();
  const isOnlyViewed = kind !== "text" && kind !== "image" && (readOnly || !hasSource);
  const query = useQuery({ ...fileQuery(scope, path), enabled: !isOnlyViewed });
  const save = (): void => download(path, downloadUrl(scope, path));
  const write = async (content: string, version: string, keepOld: boolean): Promise<string> =>
    (await changeFiles(scope, { path, content, version, keepOld })).version ?? "";

  const button = (
    <Button icon={Download04Icon} onClick={save}>
      {t("files.download")}
    </Button>
  );

  const isUnreadable = !query.data && hasStatus(query.error, 400);
  if (isOnlyViewed || (isUnreadable && kind !== "text")) return <PreviewedFile scope={scope} path={path} />;
  if (isUnreadable) {
    return (
      <EmptyState icon={File01Icon} title={t("files.cannotShow")} description={query.error?.message} action={button} />
    );
  }
  const isGone = hasStatus(query.error, 404);
  if (isGone && (readOnly || query.data?.type !== "text")) {
    return <EmptyState icon={File01Icon} title={t(isPast ? "files.notThen" : "editor.gone")} description={path} />;
  }
  const downloadIcon = <IconButton icon={Download04Icon} label={t("files.download")} onClick={save} />;
  if (readOnly && query.data?.type === "text") {
    return (
      <PastText path={path} text={query.data.content}>
        {downloadIcon}
      </PastText>
    );
  }

  return (
    <QueryState query={query}>
      {(file) =>
        file.type === "image" ? (
          <figure className="flex min-h-0 flex-1 flex-col items-center justify-center gap-3 p-4">
            <img src={file.content} alt={path} className="min-h-0 max-w-full object-contain" />
            {button}
          </figure>
        ) : (
          <TextEditor
            id={fileDraftKey(scope, path)}
            stored={isGone ? { content: "", version: "" } : file}
            {...{ path, line, write }}
            reload={query.refetch}
            preview={
              hasSource &&
              kind !== "markdown" && (
                <FileViewer path={path} projectId={scope.projectId} worktreeId={scope.worktreeId} />
              )
            }
          >
            {downloadIcon}
          </TextEditor>
        )
      }
    </QueryState>
  );
}

import { Download04Icon, File01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { TextEditor } from "~/components/editor/TextEditor";
import { Button, IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { hasStatus } from "~/lib/api/client";
import { download } from "~/lib/download";
import { PastText } from "./PastText";
import { changeFiles, downloadUrl, fileQuery } from "./queries";
import { type FileScope, fileDraftKey } from "./scope";

export function OpenFile({ scope, path, line }: { scope: FileScope; path: string; line?: number }): ReactNode {
  const { t } = useTranslation();
  const query = useQuery(fileQuery(scope, path));
  const save = (): void => download(path, downloadUrl(scope, path));
  const write = async (content: string, version: string, keepOld: boolean): Promise<string> =>
    (await changeFiles(scope, { path, content, version, keepOld })).version ?? "";

  const button = (
    <Button icon={Download04Icon} onClick={save}>
      {t("files.download")}
    </Button>
  );

  if (!query.data && hasStatus(query.error, 400)) {
    return (
      <EmptyState icon={File01Icon} title={t("files.cannotShow")} description={query.error?.message} action={button} />
    );
  }
  const isGone = hasStatus(query.error, 404);
  const isPast = scope.at !== undefined;
  if (isGone && (isPast || query.data?.type !== "text")) {
    return <EmptyState icon={File01Icon} title={t(isPast ? "files.notThen" : "editor.gone")} description={path} />;
  }
  const downloadIcon = <IconButton icon={Download04Icon} label={t("files.download")} onClick={save} />;
  if (isPast && query.data?.type === "text") {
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
          >
            {downloadIcon}
          </TextEditor>
        )
      }
    </QueryState>
  );
}

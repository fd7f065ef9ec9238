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
import { changeFiles, downloadUrl, fileQuery } from "./queries";

export function OpenFile({ profile, path, line }: { profile: string; path: string; line?: number }): ReactNode {
  const { t } = useTranslation();
  const query = useQuery(fileQuery(profile, path));
  const save = (): void => download(path, downloadUrl(profile, path));
  const write = async (content: string, version: string, keepOld: boolean): Promise<string> =>
    (await changeFiles(profile, { path, content, version, keepOld })).version ?? "";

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
  if (isGone && query.data?.type !== "text") {
    return <EmptyState icon={File01Icon} title={t("editor.gone")} description={path} />;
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
            id={`workspace/${profile}/${path}`}
            stored={isGone ? { content: "", version: "" } : file}
            {...{ path, line, write }}
            reload={query.refetch}
          >
            <IconButton icon={Download04Icon} label={t("files.download")} onClick={save} />
          </TextEditor>
        )
      }
    </QueryState>
  );
}

import { Delete02Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { TextEditor } from "~/components/editor/TextEditor";
import { IconButton } from "~/components/ui/Button";
import { QueryState } from "~/components/ui/QueryState";
import { api, call } from "~/lib/api/client";
import { WikilinkContext } from "~/lib/wikilinks";
import { memoryTextQuery } from "./queries";

interface Props {
  profile?: string;
  path: string;
  line?: number;
  history: ReactNode;
  onLink: (path: string) => void;
}

/** Any Markdown file in the home. */
export function MemoryFile({ profile, path, line, history, onLink }: Props): ReactNode {
  const { t } = useTranslation();
  const [deleting, setDeleting] = useState(false);
  const query = useQuery(memoryTextQuery(profile, path));

  const write = async (content: string, version: string): Promise<string> =>
    (await call(api.POST("/api/memory/write", { params: { query: { profile } }, body: { path, content, version } })))
      .version;

  return (
    <QueryState query={query}>
      {(stored) => (
        <WikilinkContext value={{ links: stored.links, open: onLink }}>
          <TextEditor id={`home/${profile}/${path}`} {...{ path, stored, line, write, history }} reload={query.refetch}>
            {stored.version && (
              <IconButton icon={Delete02Icon} label={t("common.delete")} onClick={() => setDeleting(true)} />
            )}
          </TextEditor>
          {deleting && (
            <ConfirmDialog
              label={t("files.deleteNamed", { name: path })}
              action={t("common.delete")}
              effect={t("memory.deleteEffect")}
              run={() => call(api.DELETE("/api/memory", { params: { query: { profile, path } } }))}
              onClose={() => setDeleting(false)}
            />
          )}
        </WikilinkContext>
      )}
    </QueryState>
  );
}

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { TextEditor } from "~/components/editor/TextEditor";
import { Button } from "~/components/ui/Button";
import { QueryState } from "~/components/ui/QueryState";
import { WikilinkContext } from "~/lib/wikilinks";
import { pageQuery, sourceQuery, writePage } from "./queries";

interface Props {
  profile?: string;
  path: string;
  onOpen: (path: string) => void;
}

export function PageEditor({ profile, path, onOpen: open }: Props): ReactNode {
  const { t } = useTranslation();
  const query = useQuery(sourceQuery(profile, path));
  const links = useQuery(pageQuery(profile, path)).data?.links ?? [];
  const write = (content: string, version: string, keepOld: boolean): Promise<string> =>
    writePage(profile, { path, content, version, keepOld });
  return (
    <QueryState query={query}>
      {(stored) => (
        <WikilinkContext value={{ links, open }}>
          <TextEditor id={`knowledge/${profile}/${path}`} {...{ path, stored, write }} reload={query.refetch}>
            <Button onClick={() => open(path)}>{t("knowledge.read")}</Button>
          </TextEditor>
        </WikilinkContext>
      )}
    </QueryState>
  );
}

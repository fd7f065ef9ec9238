import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Select } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { SearchField } from "~/components/ui/SearchField";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { SplitViewRow } from "~/components/ui/SplitView";
import { matchesQuery, pagesQuery } from "./queries";

export function PageList({
  profile,
  current,
  onOpen,
}: {
  profile?: string;
  current?: string;
  onOpen: (path: string) => void;
}): ReactNode {
  const { t } = useTranslation();
  const [searchText, setSearchText] = useState("");
  const [tag, setTag] = useState("");
  const query = useQuery(pagesQuery(profile));
  const matches = useQuery(matchesQuery(profile, searchText)).data;
  const found = searchText.trim() && matches ? new Set(matches.paths) : undefined;
  const tags = [...new Set(query.data?.pages.flatMap((page) => page.tags))].sort();

  return (
    <>
      <div className="flex gap-2">
        <SearchField label={t("knowledge.search")} value={searchText} onChange={setSearchText} className="flex-1" />
        {tags.length > 0 && (
          <Select
            aria-label={t("knowledge.tag")}
            value={tag}
            className="w-28"
            onChange={({ target }) => setTag(target.value)}
          >
            <option value="">{t("knowledge.allTags")}</option>
            {tags.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        )}
      </div>
      <QueryState query={query}>
        {({ pages, knowledgeRoot: folder }) => {
          const shown = pages.filter((page) => (!tag || page.tags.includes(tag)) && (!found || found.has(page.path)));

          return (
            <div className="overflow-y-auto">
              {shown.length === 0 && (
                <p className="wrap-anywhere p-2 text-muted">
                  {pages.length > 0 ? t("palette.empty") : t("knowledge.empty", { folder })}
                </p>
              )}
              <ShowMoreList items={shown}>
                {({ path, title, type, summary, problem }) => (
                  <SplitViewRow
                    key={path}
                    label={title}
                    detail={
                      problem ?? (found && matches?.results.find((hit) => hit.path === path)?.text) ?? summary ?? path
                    }
                    trailing={type}
                    current={path === current}
                    onClick={() => onOpen(path)}
                  />
                )}
              </ShowMoreList>
            </div>
          );
        }}
      </QueryState>
    </>
  );
}

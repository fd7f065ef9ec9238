import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Capped } from "~/components/Capped";
import { Select } from "~/components/Fields";
import { Loaded } from "~/components/Loaded";
import { SearchField } from "~/components/SearchField";
import { SplitRow } from "~/components/Split";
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
  const [{ t }, [words, setWords], [tag, setTag]] = [useTranslation(), useState(""), useState("")];
  const [query, matches] = [useQuery(pagesQuery(profile)), useQuery(matchesQuery(profile, words)).data];
  const [found, tags] = [
    words.trim() && matches ? new Set(matches.paths) : undefined,
    [...new Set(query.data?.pages.flatMap((page) => page.tags))].sort(),
  ];
  return (
    <>
      <div className="flex gap-2">
        <SearchField label={t("knowledge.search")} value={words} onChange={setWords} className="flex-1" />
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
      <Loaded query={query}>
        {({ pages, knowledgeRoot: folder }) => {
          const shown = pages.filter((page) => (!tag || page.tags.includes(tag)) && (!found || found.has(page.path)));
          return (
            <div className="overflow-y-auto">
              {shown.length === 0 && (
                <p className="wrap-anywhere p-2 text-muted">
                  {pages.length > 0 ? t("palette.empty") : t("knowledge.empty", { folder })}
                </p>
              )}
              <Capped items={shown}>
                {({ path, title, type, summary, problem }) => (
                  <SplitRow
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
              </Capped>
            </div>
          );
        }}
      </Loaded>
    </>
  );
}

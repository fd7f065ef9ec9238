import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { QueryState } from "~/components/ui/QueryState";
import { SearchField } from "~/components/ui/SearchField";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { SplitViewRow } from "~/components/ui/SplitView";
import type { Schemas } from "~/lib/api/client";
import { formatSize, formatTimeOrDate } from "~/lib/format";
import { memoryQuery, memorySearchQuery, WELL_KNOWN } from "./queries";

interface Props {
  profile?: string;
  current?: string;
  onOpen: (path: string, line?: number) => void;
}

export function MemoryList({ profile, current, onOpen }: Props): ReactNode {
  const { t } = useTranslation();
  const [searchText, setSearchText] = useState("");
  const files = useQuery(memoryQuery(profile));
  const hits = useQuery(memorySearchQuery(profile, searchText));

  const list = (all: Schemas["MemoryFile"][]): ReactNode => (
    <>
      {Object.entries(WELL_KNOWN).map(([path, about]) => {
        const file = all.find((known) => known.path === path);
        return (
          <SplitViewRow
            key={path}
            label={path}
            detail={t(`memory.about.${about}`)}
            trailing={file ? formatSize(file.size) : t("memory.none")}
            current={path === current}
            onClick={() => onOpen(path)}
          />
        );
      })}
      <ShowMoreList items={all.filter(({ path }) => !(path in WELL_KNOWN))}>
        {({ path, size, modified }) => (
          <SplitViewRow
            key={path}
            label={path}
            detail={formatTimeOrDate(modified)}
            trailing={formatSize(size)}
            current={path === current}
            onClick={() => onOpen(path)}
          />
        )}
      </ShowMoreList>
    </>
  );

  const found = (lines: Schemas["FoundLine"][]): ReactNode =>
    lines.length === 0 ? (
      <p className="p-2 text-muted">{t("palette.empty")}</p>
    ) : (
      lines.map(({ path, line, text }) => (
        <SplitViewRow
          key={`${path}:${line}`}
          label={text}
          detail={`${path}:${line}`}
          onClick={() => onOpen(path, line)}
        />
      ))
    );

  return (
    <>
      <SearchField label={t("memory.search")} value={searchText} onChange={setSearchText} className="shrink-0" />
      <div className="overflow-y-auto">
        {searchText.trim() ? (
          <QueryState query={hits}>{found}</QueryState>
        ) : (
          <QueryState query={files}>{list}</QueryState>
        )}
      </div>
    </>
  );
}

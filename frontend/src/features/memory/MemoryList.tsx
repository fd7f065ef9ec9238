import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Capped } from "~/components/Capped";
import { Loaded } from "~/components/Loaded";
import { SearchField } from "~/components/SearchField";
import { SplitRow } from "~/components/Split";
import type { Schemas } from "~/lib/api";
import { formatSize, formatWhen } from "~/lib/format";
import { memoryQuery, memorySearchQuery, WELL_KNOWN } from "./queries";

interface Props {
  profile?: string;
  current?: string;
  onOpen: (path: string, line?: number) => void;
}

export function MemoryList({ profile, current, onOpen }: Props): ReactNode {
  const [{ t }, [words, setWords]] = [useTranslation(), useState("")];
  const [files, hits] = [useQuery(memoryQuery(profile)), useQuery(memorySearchQuery(profile, words))];
  const list = (all: Schemas["MemoryFile"][]): ReactNode => (
    <>
      {Object.entries(WELL_KNOWN).map(([path, about]) => {
        const file = all.find((known) => known.path === path);
        return (
          <SplitRow
            key={path}
            label={path}
            detail={t(`memory.about.${about}`)}
            trailing={file ? formatSize(file.size) : t("memory.none")}
            current={path === current}
            onClick={() => onOpen(path)}
          />
        );
      })}
      <Capped items={all.filter(({ path }) => !(path in WELL_KNOWN))}>
        {({ path, size, modified }) => (
          <SplitRow
            key={path}
            label={path}
            detail={formatWhen(modified)}
            trailing={formatSize(size)}
            current={path === current}
            onClick={() => onOpen(path)}
          />
        )}
      </Capped>
    </>
  );
  const found = (lines: Schemas["FoundLine"][]): ReactNode =>
    lines.length === 0 ? (
      <p className="p-2 text-muted">{t("palette.empty")}</p>
    ) : (
      lines.map(({ path, line, text }) => (
        <SplitRow key={`${path}:${line}`} label={text} detail={`${path}:${line}`} onClick={() => onOpen(path, line)} />
      ))
    );
  return (
    <>
      <SearchField label={t("memory.search")} value={words} onChange={setWords} className="shrink-0" />
      <div className="overflow-y-auto">
        {words.trim() ? <Loaded query={hits}>{found}</Loaded> : <Loaded query={files}>{list}</Loaded>}
      </div>
    </>
  );
}

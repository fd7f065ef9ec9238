import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { Loaded } from "~/components/Loaded";
import { Scrubber } from "~/components/Scrubber";
import { EventDetails } from "./EventDetails";
import { entriesQuery, type Filter, kindOf } from "./queries";

/** The filtered events from the first on. More are loaded as the end comes near. */
export function Replay({ filter }: { filter: Filter }): ReactNode {
  const { t } = useTranslation();
  const [query, [step, setStep]] = [useInfiniteQuery(entriesQuery(filter, true)), useState(0)];
  const { data, hasNextPage, isFetching, isError, fetchNextPage } = query;
  const marks = useMemo(() => data?.map(kindOf), [data]);
  const needsMore = hasNextPage && !isFetching && !isError && step > (data?.length ?? 0) - 200;
  useEffect(() => {
    if (needsMore) void fetchNextPage();
  }, [needsMore, fetchNextPage]);

  return (
    <Loaded query={query}>
      {(entries) => {
        const entry = entries[step];
        if (!entry) return <p className="text-muted">{t("audit.empty")}</p>;
        return (
          <section
            aria-label={t("audit.replay")}
            className="grid grid-cols-1 gap-3 rounded-xl border-2 border-warning p-4"
          >
            <Scrubber steps={entries.length} step={step} onStep={setStep} marks={marks} valueText={entry.sentence} />
            <p className="font-mono text-muted text-xs">{`${step + 1} / ${entries.length}${hasNextPage ? "+" : ""}`}</p>
            <EventDetails position={entry.position} headline />
          </section>
        );
      }}
    </Loaded>
  );
}

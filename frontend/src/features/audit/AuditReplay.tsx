import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { Scrubber } from "~/components/domain/Scrubber";
import { QueryState } from "~/components/ui/QueryState";
import { EventDetails } from "./EventDetails";
import { type AuditFilter, entriesQuery, markKindOf } from "./queries";

/** Plays the filtered events from the oldest on, and loads more as the end approaches. */
export function AuditReplay({ filter }: { filter: AuditFilter }): ReactNode {
  const { t } = useTranslation();
  const query = useInfiniteQuery(entriesQuery(filter, true));
  const [step, setStep] = useState(0);
  const { data, hasNextPage, isFetching, isError, fetchNextPage } = query;
  const marks = useMemo(() => data?.map(markKindOf), [data]);
  const needsMore = hasNextPage && !isFetching && !isError && step > (data?.length ?? 0) - 200;

  useEffect(() => {
    if (needsMore) void fetchNextPage();
  }, [needsMore, fetchNextPage]);

  return (
    <QueryState query={query}>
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
    </QueryState>
  );
}

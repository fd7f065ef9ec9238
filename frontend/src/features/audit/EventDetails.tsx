import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Disclosure } from "~/components/ui/Disclosure";
import { QueryState } from "~/components/ui/QueryState";
import { ValueList } from "~/components/ui/ValueList";
import { api, call } from "~/lib/api/client";
import { formatDateTime } from "~/lib/format";
import { ActorName } from "./ActorName";
import { CauseList } from "./Causes";
import { causesQuery } from "./queries";
import { useWithNames } from "./useWithNames";

const INTERNAL_FIELDS =
  /(^|\.)(position|created|entered|reported|deletion|parts|unread_since|unprompted_runs|link_generation|(\w+_)?at|(\w+_)?id|(session_)?key)$/;

function Changes({ position }: { position: number }): ReactNode {
  const { t } = useTranslation();

  const query = useQuery({
    queryKey: ["changes", position],
    queryFn: () => call(api.GET("/api/log/{position}/changes", { params: { path: { position } } })),
    select: ({ changes }) => changes.filter(({ field }) => !INTERNAL_FIELDS.test(field)),
    placeholderData: keepPreviousData,
    gcTime: 5000,
  });

  const withNames = useWithNames();
  const brief = (value: unknown): string => {
    const named = withNames(value);
    return (typeof named === "string" ? named : JSON.stringify(named)).slice(-300);
  };

  return (
    <QueryState query={query}>
      {(changes) =>
        changes.length === 0 ? (
          <p className="text-muted text-xs">{t("audit.noChanges")}</p>
        ) : (
          <dl className="grid grid-cols-[fit-content(45%)_1fr] gap-x-4 gap-y-1 font-mono text-xs">
            {changes.map(({ view, field, before, after }) => (
              <div key={view + field} className="contents">
                <dt className="wrap-anywhere text-muted">{`${view} · ${field}`}</dt>
                <dd className="wrap-anywhere min-w-0">
                  {before !== null && <del className="mr-2 text-muted">{brief(before)}</del>}
                  <ins className="no-underline">{brief(after)}</ins>
                </dd>
              </div>
            ))}
          </dl>
        )
      }
    </QueryState>
  );
}

/** One event: what it says, why it happened, and what it changed. */
export function EventDetails({ position, headline }: { position: number; headline?: boolean }): ReactNode {
  const { t } = useTranslation();
  const withNames = useWithNames();

  return (
    <QueryState query={useQuery(causesQuery(position))}>
      {([event, ...causes]) => {
        if (!event) return null;
        const { sentence, sessionTitle: _, actorName: __, payload, ...header } = event;
        // The sentence or the list of changes shows these payloads more readably.
        const hidesPayload = /^(task|sharing)\./.test(event.type);

        return (
          <div className="grid grid-cols-1 gap-2">
            {headline && <p className="wrap-anywhere font-medium">{sentence}</p>}
            <p className="font-mono text-muted text-xs">
              {`#${event.position} · ${event.type} · ${formatDateTime(event.at)}`} <ActorName entry={event} />
            </p>
            {!hidesPayload && <ValueList value={withNames(payload)} />}
            <CauseList causes={causes} />
            {!event.type.startsWith("sharing.") && (
              <>
                <h3 className="mt-1 font-medium text-xs">{t("audit.changes")}</h3>
                <Changes position={position} />
              </>
            )}
            <Disclosure summary={t("audit.raw")} className="-mx-2 text-xs">
              <ValueList value={JSON.stringify({ ...header, payload }, null, 2)} />
            </Disclosure>
          </div>
        );
      }}
    </QueryState>
  );
}

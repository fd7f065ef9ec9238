import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Checkbox } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatCost, formatCount, formatDuration } from "~/lib/format";
import { RequestPartView } from "./RequestPartView";

type Part = Schemas["RequestPart"];

/** The last few messages start open if they are new. A long history stays as one line a message. */
const OPEN_MESSAGES = 4;

function Figures({ call: { model, usage, costUsd, startedAt, endedAt } }: { call: Schemas["ModelCall"] }): ReactNode {
  const { t } = useTranslation();
  const counts = usage && [
    t("usage.input", { tokens: formatCount(usage.inputTokens) }),
    usage.cacheReadTokens > 0 && t("usage.cacheRead", { tokens: formatCount(usage.cacheReadTokens) }),
    usage.cacheWriteTokens > 0 && t("usage.cacheWrite", { tokens: formatCount(usage.cacheWriteTokens) }),
    t("usage.output", { tokens: formatCount(usage.outputTokens) }),
  ];
  const figures =
    endedAt === null
      ? [t("modelCalls.underWay")]
      : [
          formatDuration(endedAt - startedAt),
          ...(counts ?? []),
          costUsd === null ? t("usage.unknown") : formatCost(costUsd),
        ];
  return (
    <p className="wrap-anywhere font-mono text-muted text-xs">{[model, ...figures].filter(Boolean).join(" · ")}</p>
  );
}

function SentParts({
  sent: { parts, dropped, previous },
  isRaw,
}: {
  sent: Schemas["SentModelCall"];
  isRaw: boolean;
}): ReactNode {
  const { t } = useTranslation();
  const added = parts.filter(({ isNew }) => isNew).length;

  const list = (shown: Part[], areSent: boolean): ReactNode => (
    <ShowMoreList items={[...shown.entries()]}>
      {([index, part]) => (
        <RequestPartView
          key={index}
          part={part}
          isRaw={isRaw}
          isNew={areSent && previous !== null && part.isNew}
          startsOpen={areSent && part.kind === "message" && part.isNew && index >= shown.length - OPEN_MESSAGES}
        />
      )}
    </ShowMoreList>
  );

  if (parts.length === 0) return <p className="text-muted">{t("modelCalls.usageOnly")}</p>;

  return (
    <>
      <p className="text-muted text-xs">
        {previous === null
          ? t("modelCalls.first")
          : t("modelCalls.since", { previous, added, dropped: dropped.length })}{" "}
        {t("modelCalls.estimate")}
      </p>
      {list(parts, true)}
      {dropped.length > 0 && (
        <>
          <h3 className="mt-4 font-heading font-semibold">{t("modelCalls.dropped")}</h3>
          <p className="text-muted text-xs">{t("modelCalls.droppedDetail")}</p>
          {list(dropped, false)}
        </>
      )}
    </>
  );
}

interface Props {
  runId: string;
  at: number;
  modelCall: Schemas["ModelCall"];
  title: string;
  action: ReactNode;
}

/** A model call exactly as it was sent. */
export function ModelCallPage({ runId, at, modelCall, title, action }: Props): ReactNode {
  const { t } = useTranslation();
  const [isRaw, setRaw] = useState(false);
  const { number, endedAt, error } = modelCall;

  const query = useQuery({
    // A call changes only when it ends, so moving through time seldom has to fetch it again.
    queryKey: ["model call", runId, number, endedAt],
    queryFn: () =>
      call(
        api.GET("/api/runs/{id}/calls/{number}", {
          params: { path: { id: runId, number }, query: { at: String(at) } },
        }),
      ),
    gcTime: 5000,
  });

  return (
    <section aria-label={title} className="mx-auto grid max-w-chat grid-cols-1 gap-2 p-4">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <h2 className="mr-auto font-heading font-semibold text-base">{title}</h2>
        <Checkbox label={t("modelCalls.raw")} checked={isRaw} onChange={setRaw} />
        {action}
      </div>
      <Figures call={modelCall} />
      {error && <Notice tone="error" title={t("modelCalls.failed")} detail={error} />}
      <QueryState query={query}>{(sent) => <SentParts key={number} sent={sent} isRaw={isRaw} />}</QueryState>
    </section>
  );
}

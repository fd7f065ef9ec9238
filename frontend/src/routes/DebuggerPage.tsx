import { GitBranchIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { type ReactNode, useCallback, useMemo } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Loaded } from "~/components/Loaded";
import { Scrubber } from "~/components/Scrubber";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { EventDetails } from "~/features/audit/EventDetails";
import { Conversation } from "~/features/chat/Conversation";
import { useFork } from "~/features/chat/useFork";
import { Standing } from "~/features/debugger/Standing";
import { Waterfall } from "~/features/debugger/Waterfall";
import { api, call, type Schemas } from "~/lib/api";
import { formatMoment } from "~/lib/format";
import { PageHeader } from "./Page";

const PATH = "/chat/$sessionKey/debug";

function Debugger({
  session,
  timeline: { marks, spans },
}: {
  session: string;
  timeline: Schemas["Timeline"];
}): ReactNode {
  const [{ t }, navigate, fork] = [useTranslation(), useNavigate({ from: PATH }), useFork(session)];
  const { event = Number.POSITIVE_INFINITY } = useSearch({ from: PATH });
  const step = Math.max(
    marks.findLastIndex((mark) => mark.position <= event),
    0,
  );
  const go = useCallback((position?: number) => navigate({ search: { event: position }, replace: true }), [navigate]);
  const onStep = useCallback((to: number) => go(marks[to]?.position), [go, marks]);
  const [kinds, now] = [useMemo(() => marks.map((mark) => mark.kind), [marks]), marks[step]];
  if (!now) return null;

  const part = (title: string, content: ReactNode): ReactNode => (
    <section className="grid grid-cols-1 gap-2 border-line-subtle border-b p-4">
      <h2 className="font-heading font-semibold">{title}</h2>
      {content}
    </section>
  );
  return (
    <>
      <div className="flex flex-wrap items-center gap-2 border-line-subtle border-b px-4 py-2">
        <Scrubber steps={marks.length} step={step} onStep={onStep} marks={kinds} valueText={formatMoment(now.at)} />
        <span className="font-mono text-muted text-xs">{`${step + 1} / ${marks.length}`}</span>
        <Button icon={GitBranchIcon} disabled={fork.isPending} onClick={() => fork.mutate({ at: now.position })}>
          {t("forks.here")}
        </Button>
      </div>
      <div className="flex min-h-0 flex-1 max-md:flex-col">
        <div className="flex min-h-0 min-w-0 flex-1 flex-col border-2 border-warning">
          <Conversation session={session} at={now.position} Approval={ApprovalCard} />
        </div>
        <aside className="relative min-h-0 overflow-y-auto bg-panel max-md:flex-1 md:w-112">
          {part(
            t("debugger.waterfall"),
            <Waterfall spans={spans} now={now} lastAt={marks.at(-1)?.at ?? now.at} onGo={go} />,
          )}
          {part(t("debugger.standing"), <Standing spans={spans} position={now.position} />)}
          {part(t("debugger.event"), <EventDetails position={now.position} headline />)}
        </aside>
      </div>
    </>
  );
}

export function DebuggerPage(): ReactNode {
  const [{ t }, { sessionKey: key }] = [useTranslation(), useParams({ from: PATH })];
  const query = useQuery({
    queryKey: ["timeline", key],
    queryFn: () => call(api.GET("/api/sessions/{key}/timeline", { params: { path: { key } } })),
    meta: { follows: (event) => event.sessionKey === key && event.type !== "message.delta" },
  });
  const back = (
    <Link to="/chat/$sessionKey" params={{ sessionKey: key }} className="text-link underline">
      {t("debugger.toChat")}
    </Link>
  );
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader title={t("debugger.title")} actions={back} />
      <Loaded query={query}>{(timeline) => <Debugger session={key} timeline={timeline} />}</Loaded>
    </div>
  );
}

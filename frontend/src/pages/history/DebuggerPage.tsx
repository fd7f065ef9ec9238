import { Backward02Icon, GitBranchIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import clsx from "clsx";
import { type ReactNode, useCallback, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "~/app/shell/Page";
import { MembersOnly } from "~/components/domain/RoleGates";
import { Scrubber } from "~/components/domain/Scrubber";
import { Button } from "~/components/ui/Button";
import { QueryState } from "~/components/ui/QueryState";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { EventDetails } from "~/features/audit/EventDetails";
import { Conversation } from "~/features/chat/Conversation";
import { useFork } from "~/features/chat/useFork";
import { ModelCalls } from "~/features/debugger/ModelCalls";
import { SessionStateAt } from "~/features/debugger/SessionStateAt";
import { Waterfall } from "~/features/debugger/Waterfall";
import { WhatIfButton } from "~/features/replays/WhatIfButton";
import { sessionQuery } from "~/features/sessions/queries";
import { api, call, type Schemas } from "~/lib/api/client";
import { useAsOf } from "~/lib/asOf";
import { formatDateTime } from "~/lib/format";
import { lazyComponent } from "~/lib/lazyComponent";
import { useChatRights } from "~/lib/sharing";

const FolderBrowser = lazyComponent(async () => (await import("~/components/viewers/FolderBrowser")).FolderBrowser);
const RewindDialog = lazyComponent(async () => (await import("~/components/domain/changes/RewindDialog")).RewindDialog);

const PATH = "/chat/$sessionKey/debug";

function Debugger({
  session,
  timeline: { marks, spans },
}: {
  session: string;
  timeline: Schemas["Timeline"];
}): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate({ from: PATH });
  const fork = useFork(session);
  const { canTakePart } = useChatRights(session);
  const isPast = useAsOf() !== undefined;
  const isReplay = !!useQuery(sessionQuery(session)).data?.replayRunId;
  const [isRewinding, setRewinding] = useState(false);
  const [filePath, setFilePath] = useState("");
  const { event: chosenEvent, view, run, call: callNumber } = useSearch({ from: PATH });
  // A link to a model call opens at the end of its turn, so that the call's reply shows too.
  const event =
    chosenEvent ?? spans.find(({ runId, start }) => runId === run && start.kind === "message")?.end?.position;

  const step = Math.max(
    marks.findLastIndex((mark) => event === undefined || mark.position <= event),
    0,
  );

  const go = useCallback(
    (position?: number) => navigate({ search: { event: position, view }, replace: true }),
    [navigate, view],
  );
  const onStep = useCallback((to: number) => go(marks[to]?.position), [go, marks]);
  const kinds = useMemo(() => marks.map((mark) => mark.kind), [marks]);
  const currentMark = marks[step];
  if (!currentMark) return null;

  const whatIf = (runId: string, { number, purpose, subagent }: Schemas["ModelCall"]): ReactNode => {
    const hasEnded = spans.some((span) => span.runId === runId && span.start.kind === "message" && span.end);
    const canEdit = canTakePart && !isReplay && !isPast && hasEnded && purpose === "step" && !subagent;
    return canEdit && <WhatIfButton key={`${runId}/${number}`} sessionKey={session} runId={runId} modelCall={number} />;
  };

  const section = (title: string, content: ReactNode): ReactNode => (
    <section className="grid grid-cols-1 gap-2 border-line-subtle border-b p-4">
      <h2 className="font-heading font-semibold">{title}</h2>
      {content}
    </section>
  );

  return (
    <>
      <div className="flex flex-wrap items-center gap-2 border-line-subtle border-b px-4 py-2">
        <Scrubber
          steps={marks.length}
          step={step}
          onStep={onStep}
          marks={kinds}
          valueText={formatDateTime(currentMark.at)}
        />
        <span className="font-mono text-muted text-xs">{`${step + 1} / ${marks.length}`}</span>
        {!isReplay && (
          <MembersOnly>
            <Button
              icon={GitBranchIcon}
              disabled={fork.isPending}
              onClick={() => fork.mutate({ at: currentMark.position })}
            >
              {t("forks.here")}
            </Button>
          </MembersOnly>
        )}
        {canTakePart && !isReplay && (
          <Button icon={Backward02Icon} onClick={() => setRewinding(true)}>
            {t("rewind.here")}
          </Button>
        )}
        {isRewinding && (
          <RewindDialog
            sessionKey={session}
            at={currentMark.position}
            title={t("rewind.here")}
            onClose={() => setRewinding(false)}
          />
        )}
      </div>
      <div className="flex min-h-0 flex-1 max-md:flex-col">
        <div className="flex min-h-0 min-w-0 flex-1 flex-col border-2 border-warning">
          <div className="flex justify-center border-line-subtle border-b p-1.5">
            <SegmentedControl
              label={t("editor.view")}
              choices={[
                ["conversation", t("chat.transcript")],
                ["calls", t("modelCalls.title")],
                ["files", t("changes.pane.files")],
              ]}
              value={view ?? "conversation"}
              onChange={(next) =>
                navigate({ search: { event, view: next === "conversation" ? undefined : next }, replace: true })
              }
            />
          </div>
          {view === "calls" && (
            <ModelCalls
              spans={spans}
              initialCall={callNumber}
              position={currentMark.position}
              actionFor={whatIf}
              onGo={go}
            />
          )}
          {view === "files" && (
            <FolderBrowser sessionKey={session} at={currentMark.position} path={filePath} onOpen={setFilePath} />
          )}
          {!view && <Conversation session={session} at={currentMark.position} Approval={ApprovalCard} />}
        </div>
        <aside
          className={clsx("relative min-h-0 overflow-y-auto bg-panel max-md:flex-1 md:w-112", view && "max-md:hidden")}
        >
          {section(
            t("debugger.waterfall"),
            <Waterfall spans={spans} now={currentMark} lastAt={marks.at(-1)?.at ?? currentMark.at} onGo={go} />,
          )}
          {section(t("debugger.standing"), <SessionStateAt spans={spans} position={currentMark.position} />)}
          {section(t("debugger.event"), <EventDetails position={currentMark.position} headline />)}
        </aside>
      </div>
    </>
  );
}

export function DebuggerPage(): ReactNode {
  const { t } = useTranslation();
  const { sessionKey: key } = useParams({ from: PATH });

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
      <QueryState query={query}>{(timeline) => <Debugger session={key} timeline={timeline} />}</QueryState>
    </div>
  );
}

// A replay beside the turn that it replays.

import { ReplayIcon, StopIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { HeldNotice } from "~/components/domain/HeldNotice";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { agentsQuery } from "~/features/agents/queries";
import { backendsQuery } from "~/features/backends/queries";
import { useStopRun } from "~/features/chat/queries";
import { ToolRow } from "~/features/chat/ToolRow";
import { AlignedCalls } from "~/features/replays/AlignedCalls";
import { ComparedFigures } from "~/features/replays/ComparedFigures";
import { ComparedFiles } from "~/features/replays/ComparedFiles";
import { ComparedReplies } from "~/features/replays/ComparedReplies";
import { Divergence } from "~/features/replays/Divergence";
import { EditedText } from "~/features/replays/EditedText";
import { type Comparison, comparisonQuery } from "~/features/replays/queries";
import { ComparisonSection } from "~/features/replays/Sides";
import { CheckResult } from "~/features/tasks/CheckResult";
import { hasStatus } from "~/lib/api/client";
import { useAsOf } from "~/lib/asOf";
import { useChatRights } from "~/lib/sharing";
import { TurnReplayDialog } from "./TurnReplayDialog";

/** Nothing is offered in the past. */
function useCanTakePart(sessionKey: string): boolean {
  const { canTakePart } = useChatRights(sessionKey);
  return useAsOf() === undefined && canTakePart;
}

function HeaderAction({ comparison: { original, replay } }: { comparison: Comparison }): ReactNode {
  const { t } = useTranslation();
  const stop = useStopRun();
  const [isReplaying, setReplaying] = useState(false);
  const isOpen = replay.run.endedAt == null;
  if (!useCanTakePart((isOpen ? replay : original).run.sessionKey)) return null;

  if (isOpen) {
    return (
      <Button
        icon={StopIcon}
        disabled={stop.isPending || replay.run.stopRequested}
        onClick={() => stop.mutate(replay.run.id)}
      >
        {t(replay.run.stopRequested ? "chat.stopping" : "replays.stop")}
      </Button>
    );
  }
  return (
    <>
      <Button ignoreDoubleClick icon={ReplayIcon} onClick={() => setReplaying(true)}>
        {t("replays.again")}
      </Button>
      {isReplaying && <TurnReplayDialog run={original.run} onClose={() => setReplaying(false)} />}
    </>
  );
}

function ComparisonView({ comparison }: { comparison: Comparison }): ReactNode {
  const { t } = useTranslation();
  const { original, edit, check } = comparison;
  const { run } = comparison.replay;
  const agents = useQuery(agentsQuery()).data ?? [];
  const backend = useQuery(backendsQuery).data?.find(({ id }) => id === run.backend);
  const canReplay = useCanTakePart(original.run.sessionKey);
  const hasDiverged = run.status === "diverged";

  return (
    <div className="grid grid-cols-1 gap-6">
      <div className="grid grid-cols-1 gap-2">
        <blockquote className="wrap-anywhere line-clamp-4 whitespace-pre-wrap border-l-2 pl-3">
          {original.message}
        </blockquote>
        <div className="flex flex-wrap gap-x-4 text-link underline">
          {!comparison.isFromFile && (
            <Link
              to="/chat/$sessionKey"
              params={{ sessionKey: original.run.sessionKey }}
              search={{ turn: original.run.position }}
            >
              {t("replays.toChat")}
            </Link>
          )}
          <Link
            to="/chat/$sessionKey/debug"
            params={{ sessionKey: run.sessionKey }}
            search={{ view: "calls", run: run.id }}
          >
            {t("replays.toDebugger")}
          </Link>
        </div>
      </div>
      {run.heldBy && <HeldNotice hold={run.heldBy} />}
      {run.waitingFor === "gateway" && run.reason && <Notice tone="info" title={run.reason} />}
      {run.cause && !hasDiverged && <Notice tone="error" title={t(`causes.${run.cause}`)} detail={run.error} />}
      {hasDiverged && <Divergence comparison={comparison} backend={backend} canReplay={canReplay} />}
      {edit && <EditedText runId={original.run.id} edit={edit} />}
      <ComparedFigures comparison={comparison} agents={agents} />
      <AlignedCalls comparison={comparison} Call={ToolRow} />
      <ComparedReplies comparison={comparison} />
      <ComparedFiles comparison={comparison} />
      {check && (
        <ComparisonSection title={t("replays.check")}>
          <CheckResult check={check} timesSentBack={0} />
        </ComparisonSection>
      )}
    </div>
  );
}

export function ReplayPage(): ReactNode {
  const { t } = useTranslation();
  const { runId } = useParams({ from: "/replays/$runId" });
  const at = useAsOf();
  const query = useQuery(comparisonQuery(runId, at));
  const isGone = hasStatus(query.error, 404);

  return (
    <Page
      wide
      key={runId}
      title={t("replays.title")}
      actions={query.data && !isGone && <HeaderAction comparison={query.data} />}
    >
      {isGone ? (
        <EmptyState
          icon={ReplayIcon}
          title={t("replays.gone")}
          description={t(at === undefined ? "replays.goneDetail" : "replays.notThen")}
          action={
            <Link to="/chat" className="text-link underline">
              {t("places.chats")}
            </Link>
          }
        />
      ) : (
        <QueryState query={query}>{(comparison) => <ComparisonView comparison={comparison} />}</QueryState>
      )}
    </Page>
  );
}

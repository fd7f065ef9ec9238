import { PlayIcon, StopIcon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { HeldNotice } from "~/components/domain/HeldNotice";
import { MendLink } from "~/components/domain/SettingLink";
import { StepBadge } from "~/components/domain/StepBadge";
import { Markdown, SessionContext } from "~/components/markdown/Markdown";
import { Button } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { api, call, type Schemas } from "~/lib/api/client";
import { CardFigures } from "./CardFigures";
import { stateDetail, stateLabel } from "./cardState";
import type { Progress, Task } from "./queries";
import { ReviewActions } from "./ReviewActions";
import { editsSaved } from "./saveField";

const LINK = "text-link text-xs underline";

interface Props {
  task: Task;
  progress: Progress | undefined;
  /** The dispatch that last ran this task, or whose result the task reviews. */
  dispatch: Schemas["Dispatch"] | undefined;
  /** The assignee's name, if it is an agent. */
  runner: string | undefined;
  readOnly: boolean;
  /** The approvals and questions that it waits for. */
  requests: ReactNode;
  /** The worktree's own review then takes the place of the card's. */
  hasOpenWorktree: boolean;
  /** Its check and its worktree. */
  attempts: ReactNode;
  /** Undefined if it cannot be tried with several agents. */
  onTrial: (() => void) | undefined;
}

function Links({ task: { sourceType, sourceId, sessionKey, dispatchId } }: { task: Task }): ReactNode {
  const { t } = useTranslation();
  return (
    <div className="flex flex-wrap gap-x-4 gap-y-2 empty:hidden">
      {sessionKey && (
        <Link to="/chat/$sessionKey" params={{ sessionKey }} className={LINK}>
          {t("dispatches.openChat")}
        </Link>
      )}
      {dispatchId && (
        <Link to="/dispatches/$id" params={{ id: dispatchId }} className={LINK}>
          {t("dispatches.open")}
        </Link>
      )}
      {sourceId && sourceType === "conductor" && (
        <Link to="/conductor" search={{ mission: sourceId }} className={LINK}>
          {t("conductor.open")}
        </Link>
      )}
      {sourceId && sourceType === "crew" && (
        <Link to="/crews/$crewId" params={{ crewId: sourceId }} className={LINK}>
          {t("crews.open")}
        </Link>
      )}
    </div>
  );
}

/** What agents have made of a card, and what can be done about it. */
export function TaskActivity(props: Props): ReactNode {
  const { task, progress, dispatch, runner, readOnly, requests, hasOpenWorktree, attempts, onTrial } = props;
  const { t } = useTranslation();
  const act = useMutation({
    mutationFn: async (action: "run" | "retry" | "stop") => {
      const params = { path: { id: dispatch?.id ?? "" } };
      if (action === "stop") return call(api.POST("/api/dispatches/{id}/stop", { params }));
      await editsSaved(task.id);
      if (action === "retry") return call(api.POST("/api/dispatches/{id}/retry", { params, body: {} }));
      return call(api.POST("/api/tasks/{id}/run", { params: { path: { id: task.id } }, body: {} }));
    },
  });

  const state = progress && stateLabel(task, progress);
  const isRunning = dispatch?.status === "running";
  const hasFailed = progress?.state === "failed";
  const hold = dispatch?.steps.find((step) => step.heldBy)?.heldBy;
  const button = (action: "run" | "retry" | "stop", label: string, icon?: typeof PlayIcon): ReactNode => (
    <Button ignoreDoubleClick icon={icon} disabled={act.isPending} onClick={() => act.mutate(action)}>
      {label}
    </Button>
  );

  return (
    <>
      {state && (
        <div className="flex items-center gap-3">
          <StatusBadge tone={state.tone}>{state.text}</StatusBadge>
          {dispatch?.incomplete && <StepBadge of={dispatch} />}
          <p className="min-w-0 flex-1 truncate text-muted">{!hasFailed && stateDetail(progress)}</p>
          <CardFigures progress={progress} />
        </div>
      )}
      {requests}
      {task.startRefusal && <Notice tone="error" title={t("board.notStarted")} detail={task.startRefusal} />}
      {hold && !readOnly && <HeldNotice hold={hold} />}
      {hasFailed && (
        <Notice
          tone="error"
          title={t("tasks.failed")}
          detail={progress.error}
          actions={<MendLink code={progress.code} cause={progress.cause} />}
        />
      )}
      {!readOnly && (
        <div className="flex flex-wrap items-center gap-2 empty:hidden">
          {!isRunning && !hasOpenWorktree && (
            <ReviewActions
              id={task.id}
              canAccept={task.column === "review"}
              canRequestChanges={dispatch?.status === "completed"}
            />
          )}
          {hasFailed && task.column !== "done" && button("retry", t("common.retry"))}
          {isRunning && !dispatch.stopRequested && button("stop", t("dispatches.stop"), StopIcon)}
          {!isRunning &&
            runner &&
            button("run", t(task.dispatchId ? "tasks.runAgain" : "tasks.run", { name: runner }), PlayIcon)}
          {!isRunning && onTrial && <Button onClick={onTrial}>{t("attempts.try")}</Button>}
          {!runner && !task.startRefusal && !task.dispatchId && task.column !== "done" && (
            <p className="text-muted">{t("tasks.noRunner")}</p>
          )}
        </div>
      )}
      <FormError>{act.error?.message}</FormError>
      {dispatch?.summary && !isRunning && (
        <section aria-label={t("tasks.result")} className="rounded-lg border border-line-subtle bg-bg p-4">
          <h3 className="mb-1 text-muted text-xs">{t("tasks.result")}</h3>
          <SessionContext value={task.sessionKey}>
            <Markdown text={dispatch.summary} streaming={false} />
          </SessionContext>
        </section>
      )}
      {attempts}
      <Links task={task} />
    </>
  );
}

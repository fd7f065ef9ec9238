import { PlayIcon } from "@hugeicons/core-free-icons";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StepBadge } from "~/components/domain/StepBadge";
import { Markdown, SessionContext } from "~/components/markdown/Markdown";
import { Button } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import type { Schemas } from "~/lib/api/client";
import type { Task } from "./queries";

interface Props {
  task: Task;
  /** The dispatch that last ran this task, or whose result the task reviews. */
  dispatch: Schemas["Dispatch"] | undefined;
  /** The assignee's name, if it is an agent and the task can be run. */
  runner: string | undefined;
  busy: boolean;
  onRun: () => void;
}

/** Where a card came from, and what agents have made of it. */
export function TaskActivity({ task, dispatch, runner, busy, onRun }: Props): ReactNode {
  const { t } = useTranslation();
  const classes = "text-link text-xs underline";
  const { sourceType, sourceId, sessionKey } = task;
  const canRun = runner && dispatch?.status !== "running";
  if (!canRun && !dispatch && !sourceId) return null;

  return (
    <div className="grid grid-cols-1 gap-2">
      <div className="flex flex-wrap items-center gap-3">
        {canRun && (
          <Button icon={PlayIcon} disabled={busy} onClick={onRun}>
            {t("tasks.run", { name: runner })}
          </Button>
        )}
        {dispatch && <StepBadge of={dispatch} />}
        {dispatch && (
          <Link to="/dispatches/$id" params={{ id: dispatch.id }} className={classes}>
            {t("dispatches.open")}
          </Link>
        )}
        {sessionKey && (
          <Link to="/chat/$sessionKey" params={{ sessionKey }} className={classes}>
            {t("dispatches.openChat")}
          </Link>
        )}
        {sourceId && sourceType === "conductor" && (
          <Link to="/conductor" search={{ mission: sourceId }} className={classes}>
            {t("conductor.open")}
          </Link>
        )}
        {sourceId && sourceType === "crew" && (
          <Link to="/crews/$crewId" params={{ crewId: sourceId }} className={classes}>
            {t("crews.open")}
          </Link>
        )}
      </div>
      <FormError>{dispatch?.error}</FormError>
      {dispatch?.summary && (
        <section aria-label={t("tasks.result")} className="rounded-lg border border-line-subtle p-3">
          <h3 className="mb-1 text-muted text-xs">{t("tasks.result")}</h3>
          <SessionContext value={sessionKey}>
            <Markdown text={dispatch.summary} streaming={false} />
          </SessionContext>
        </section>
      )}
    </div>
  );
}

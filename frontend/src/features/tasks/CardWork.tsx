import { PlayIcon } from "@hugeicons/core-free-icons";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { FormError } from "~/components/Fields";
import { Markdown, SessionContext } from "~/components/markdown/Markdown";
import { StepBadge } from "~/components/StepBadge";
import type { Schemas } from "~/lib/api";
import type { Task } from "./queries";

interface Props {
  task: Task;
  /** The one that ran it last, or whose result it is there to review. */
  dispatch: Schemas["Dispatch"] | undefined;
  /** Its assignee, if that is an agent and the card can be run. */
  runner: string | undefined;
  busy: boolean;
  onRun: () => void;
}

/** Where a card came from, and what agents have made of it. */
export function CardWork({ task, dispatch, runner, busy, onRun }: Props): ReactNode {
  const [{ t }, look] = [useTranslation(), "text-link text-xs underline"];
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
          <Link to="/dispatches/$id" params={{ id: dispatch.id }} className={look}>
            {t("dispatches.open")}
          </Link>
        )}
        {sessionKey && (
          <Link to="/chat/$sessionKey" params={{ sessionKey }} className={look}>
            {t("dispatches.openChat")}
          </Link>
        )}
        {sourceId && sourceType === "conductor" && (
          <Link to="/conductor" search={{ mission: sourceId }} className={look}>
            {t("conductor.open")}
          </Link>
        )}
        {sourceId && sourceType === "crew" && (
          <Link to="/crews/$crewId" params={{ crewId: sourceId }} className={look}>
            {t("crews.open")}
          </Link>
        )}
      </div>
      <FormError>{dispatch?.error}</FormError>
      {dispatch?.summary && (
        <section aria-label={t("tasks.result")} className="rounded-lg border border-line-subtle p-3">
          <h3 className="mb-1 text-muted text-xs">{t("tasks.result")}</h3>
          <SessionContext value={sessionKey}>
            <Markdown text={dispatch.summary} growing={false} />
          </SessionContext>
        </section>
      )}
    </div>
  );
}

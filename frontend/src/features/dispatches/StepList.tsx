import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { StepBadge } from "~/components/domain/StepBadge";
import { ChatWorktreeButton } from "~/components/domain/worktrees/WorktreeButton";
import { Markdown, SessionContext } from "~/components/markdown/Markdown";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { Disclosure } from "~/components/ui/Disclosure";
import { FormError } from "~/components/ui/Fields";
import { formatDuration } from "~/lib/format";
import { lastLine } from "~/lib/lastLine";
import { useProjects } from "~/lib/projects";
import type { Dispatch, Step } from "./queries";
import { StepActions } from "./StepActions";
import { unfinishedWork } from "./unfinishedWork";

const PAGE_SIZE = 50;

interface Props {
  dispatch: Dispatch;
  steps: Step[];
  workerOf: (step: Step) => string;
  readOnly: boolean;
  startsOpen: boolean;
}

function StepRow({ dispatch, step, workerOf, readOnly, startsOpen }: Omit<Props, "steps"> & { step: Step }): ReactNode {
  const { t } = useTranslation();
  const { title, prompt, status, output, error, sessionKey, startedAt, endedAt, attempts } = step;
  const hasProjects = useProjects().length > 0;
  const activity = status === "running" && (step.tool ? t("office.using", { tool: step.tool }) : lastLine(output));

  const summary = (
    <>
      <span className="min-w-0 truncate font-medium text-text">{title}</span>
      <span className="min-w-0 flex-1 truncate text-xs">{[workerOf(step), activity].filter(Boolean).join(" · ")}</span>
      {startedAt && endedAt && (
        <span className="font-mono text-xs max-sm:hidden">{formatDuration(endedAt - startedAt)}</span>
      )}
      <StepBadge of={step} />
    </>
  );

  return (
    <Disclosure summary={summary} startsOpen={startsOpen}>
      {prompt && <p className="wrap-anywhere line-clamp-6 whitespace-pre-wrap border-l-2 pl-3 text-muted">{prompt}</p>}
      {output && (
        <SessionContext value={sessionKey}>
          <Markdown text={output} streaming={status === "running"} />
        </SessionContext>
      )}
      <FormError>{error}</FormError>
      {step.incomplete && (
        <p className="wrap-anywhere whitespace-pre-wrap text-warning">{unfinishedWork(step).join("\n")}</p>
      )}
      <div className="flex flex-wrap items-center gap-3 text-muted text-xs">
        {sessionKey ? (
          <Link to="/chat/$sessionKey" params={{ sessionKey }} className="text-link underline">
            {t("dispatches.openChat")}
          </Link>
        ) : (
          t("dispatches.notRun")
        )}
        {attempts > 1 && t("dispatches.attempt", { number: attempts })}
        {!readOnly && sessionKey && hasProjects && <ChatWorktreeButton sessionKey={sessionKey} />}
        {!readOnly && <StepActions dispatch={dispatch} step={step} />}
      </div>
    </Disclosure>
  );
}

export function StepList({ steps, ...rest }: Props): ReactNode {
  const { t } = useTranslation();
  const [shown, setShown] = useState(PAGE_SIZE);
  return (
    <Card padding="small" role="group" aria-label={t("dispatches.steps")}>
      {steps.slice(0, shown).map((step) => (
        <StepRow key={`${step.number} ${rest.startsOpen}`} step={step} {...rest} />
      ))}
      {steps.length > shown && (
        <Button variant="quiet" onClick={() => setShown(shown + PAGE_SIZE)}>
          {t("common.more")}
        </Button>
      )}
    </Card>
  );
}

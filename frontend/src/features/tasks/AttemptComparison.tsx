import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { stepStatusLabel } from "~/components/domain/statusLabel";
import { WorktreeReview } from "~/components/domain/worktrees/WorktreeReview";
import { Markdown, SessionContext } from "~/components/markdown/Markdown";
import { Button } from "~/components/ui/Button";
import { Disclosure } from "~/components/ui/Disclosure";
import { FormError } from "~/components/ui/Fields";
import { Panel } from "~/components/ui/Panel";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { WideDialog } from "~/components/ui/WideDialog";
import type { Schemas } from "~/lib/api/client";
import { formatUsage } from "~/lib/format";
import type { Attempt } from "./attempts";
import { CheckBadge, CheckResult } from "./CheckResult";

interface Props {
  attempts: Attempt[];
  agents: Schemas["Agent"][];
}

function AttemptStatus({ attempt }: { attempt: Attempt }): ReactNode {
  const { tone, text } = stepStatusLabel(attempt);
  return <StatusBadge tone={tone}>{text}</StatusBadge>;
}

function AttemptColumn({ name, attempt }: { name: string; attempt: Attempt }): ReactNode {
  const { t } = useTranslation();
  const { sessionKey, tokens, costUsd, uncostedRuns, check, timesSentBack, worktree, output, error } = attempt;
  return (
    <section aria-label={name} className="grid min-w-0 grid-cols-1 content-start gap-3 rounded-lg border p-3">
      <div className="flex items-center gap-2">
        <h3 className="min-w-0 flex-1 truncate font-heading font-semibold">{name}</h3>
        <AttemptStatus attempt={attempt} />
      </div>
      <div className="flex flex-wrap justify-between gap-2 text-xs">
        <span className="font-mono">{formatUsage(tokens, costUsd, uncostedRuns)}</span>
        <Link to="/chat/$sessionKey" params={{ sessionKey }} className="text-link underline">
          {t("dispatches.openChat")}
        </Link>
      </div>
      <FormError>{error}</FormError>
      {check && <CheckResult check={check} timesSentBack={timesSentBack} />}
      {output && (
        <Disclosure summary={t("tasks.result")} className="-mx-2">
          <SessionContext value={sessionKey}>
            <Markdown text={output} streaming={false} />
          </SessionContext>
        </Disclosure>
      )}
      {worktree && <WorktreeReview worktree={worktree} />}
    </section>
  );
}

/** The attempts of several agents at one card: a line for each, and all of them side by side. */
export function AttemptComparison({ attempts, agents }: Props): ReactNode {
  const { t } = useTranslation();
  const [isComparing, setComparing] = useState(false);
  const nameOf = ({ agentId, model }: Attempt, index: number): string =>
    `${index + 1}. ${[agents.find(({ id }) => id === agentId)?.name, model].filter(Boolean).join(" · ")}`;

  const compare = (
    <Button
      variant={attempts.some(({ worktree }) => worktree?.state === "open") ? "attention" : "plain"}
      onClick={() => setComparing(true)}
    >
      {t("attempts.compare")}
    </Button>
  );

  return (
    <Panel title={t("attempts.title")} action={compare}>
      {attempts.map((attempt, index) => (
        <div key={attempt.stepId} className="flex flex-wrap items-center gap-2">
          <span className="min-w-32 flex-1 truncate">{nameOf(attempt, index)}</span>
          {attempt.check && <CheckBadge status={attempt.check.status} />}
          <AttemptStatus attempt={attempt} />
          {attempt.worktree && (
            <span className="text-muted text-xs">{t(`worktrees.states.${attempt.worktree.state}`)}</span>
          )}
        </div>
      ))}
      {isComparing && (
        <WideDialog label={t("attempts.title")} onClose={() => setComparing(false)}>
          <div className="grid grid-cols-1 gap-3 md:grid-cols-[repeat(auto-fit,minmax(20rem,1fr))]">
            {attempts.map((attempt, index) => (
              <AttemptColumn key={attempt.stepId} name={nameOf(attempt, index)} attempt={attempt} />
            ))}
          </div>
        </WideDialog>
      )}
    </Panel>
  );
}

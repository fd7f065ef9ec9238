import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { CheckText } from "~/components/domain/checks/CheckText";
import { Button } from "~/components/ui/Button";
import { Dialog } from "~/components/ui/Dialog";
import { StatusBadge } from "~/components/ui/StatusBadge";
import type { Schemas } from "~/lib/api/client";
import { formatCost, formatDuration } from "~/lib/format";

const TONES = { passed: "complete", failed: "error", error: "warning" } as const;
const COLOURS = { passed: "text-success", failed: "text-danger", error: "text-warning" } as const;

function Outcome({ outcome }: { outcome: Schemas["CheckOutcome"] }): ReactNode {
  const { t } = useTranslation();
  const { check, verdict, detail, isModelJudged } = outcome;
  return (
    <li className="grid grid-cols-[3.5rem_minmax(0,1fr)] gap-x-2">
      <span className={clsx("font-medium", COLOURS[verdict])}>{t(`suiteRuns.verdicts.${verdict}`)}</span>
      <div>
        <CheckText check={check} />
        <p className="wrap-anywhere whitespace-pre-line text-muted">
          {isModelJudged && (
            <span className="mr-2 whitespace-nowrap rounded bg-card2 px-1.5 text-xs">{t("suiteRuns.modelJudged")}</span>
          )}
          {detail}
        </p>
      </div>
    </li>
  );
}

function Replay({
  replay,
  number,
  isRunning,
}: {
  replay: Schemas["CaseRun"];
  number: number;
  isRunning: boolean;
}): ReactNode {
  const { t } = useTranslation();
  const { verdict, checks, error, costUsd, durationMs, replayRunId } = replay;
  const title = t("suiteRuns.replayNumber", { number });
  const figures = [costUsd !== null && formatCost(costUsd), durationMs !== null && formatDuration(durationMs)];
  return (
    <section aria-label={title} className="grid grid-cols-1 gap-2 rounded-lg border p-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <h3 className="font-medium">{title}</h3>
        {verdict ? (
          <StatusBadge tone={TONES[verdict]}>{t(`suiteRuns.verdicts.${verdict}`)}</StatusBadge>
        ) : (
          <StatusBadge tone={isRunning ? "active" : "idle"}>
            {t(isRunning ? "suiteRuns.states.running" : "suiteRuns.states.stopped")}
          </StatusBadge>
        )}
        <span className="mr-auto font-mono text-muted text-xs">{figures.filter(Boolean).join(" · ")}</span>
        {replayRunId && (
          <Link to="/replays/$runId" params={{ runId: replayRunId }} className="text-link text-xs underline">
            {t("suiteRuns.openReplay")}
          </Link>
        )}
      </div>
      {error && <p className="wrap-anywhere whitespace-pre-line text-muted">{error}</p>}
      <ul className="grid grid-cols-1 gap-1.5 empty:hidden">
        {[...checks.entries()].map(([place, outcome]) => (
          <Outcome key={place} outcome={outcome} />
        ))}
      </ul>
    </section>
  );
}

interface Props {
  label: string;
  cell: Schemas["CaseCell"];
  /** Whether the suite's run is. */
  isRunning: boolean;
  onClose: () => void;
}

/** The replays of one case on one variant, each with its checks. */
export function CellDialog({ label, cell, isRunning, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <Dialog label={label} onClose={onClose}>
      <div className="grid grid-cols-1 gap-3 p-6">
        <div className="flex items-start justify-between gap-4">
          <h2 className="wrap-anywhere font-heading font-semibold text-base">{label}</h2>
          <Button onClick={onClose}>{t("common.close")}</Button>
        </div>
        {cell.regressed && <p className="text-danger">{t("suiteRuns.cellRegressed")}</p>}
        {[...cell.runs.entries()].map(([place, replay]) => (
          <Replay key={place} replay={replay} number={place + 1} isRunning={isRunning} />
        ))}
      </div>
    </Dialog>
  );
}

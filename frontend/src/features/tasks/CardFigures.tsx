import type { ReactNode } from "react";
import { useAsOf } from "~/lib/asOf";
import { formatElapsed, formatTotalCost } from "~/lib/format";
import { useNow } from "~/lib/useNow";
import type { Progress } from "./queries";

function RunningTime({ since }: { since: number }): ReactNode {
  return formatElapsed(useNow(1000) - since);
}

/** How long a card's last run has taken and, if that is known, what it has cost. */
export function CardFigures({ progress }: { progress: Progress }): ReactNode {
  const { endedTurnsMs, openSince, costUsd, uncostedRuns } = progress;
  const isPresent = useAsOf() === undefined;
  const ended = endedTurnsMs > 0 && formatElapsed(endedTurnsMs);
  const time = openSince && isPresent ? <RunningTime since={openSince - endedTurnsMs} /> : ended;
  const cost = costUsd != null && (costUsd > 0 || (uncostedRuns === 0 && progress.tokens > 0));

  return (
    <span className="truncate font-mono text-muted text-xs">
      {time}
      {time && cost && " · "}
      {cost && formatTotalCost(costUsd, uncostedRuns)}
    </span>
  );
}

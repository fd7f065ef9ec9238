import { PlayIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { type ReactNode, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { type MarkKind, Scrubber } from "~/components/domain/Scrubber";
import { stepStatusLabel } from "~/components/domain/statusLabel";
import { Canvas, type CanvasSelection } from "~/components/flow/Canvas";
import { autoLayout, type Link, type Point } from "~/components/flow/layout";
import { Button } from "~/components/ui/Button";
import type { Schemas } from "~/lib/api/client";
import { useAsOf } from "~/lib/asOf";
import { type Dispatch, dispatchEventsQuery, dispatchQuery, type Step } from "./queries";
import { StepList } from "./StepList";

/** When several members work on one node, it shows the first of these statuses that any of them has. */
const STATUS_PRIORITY = [
  "waiting_for_approval",
  "running",
  "failed",
  "queued",
  "cancelled",
  "blocked",
  "pending",
  "skipped",
];

interface Props {
  dispatch: Dispatch;
  /** The nodes' positions in the workflow. Without them, the nodes are laid out automatically. */
  positions?: (Point & { id: string })[];
  workerOf: (step: Step) => string;
  readOnly: boolean;
}

function markOf({ type, payload }: Schemas["AuditEntry"]): MarkKind {
  if (payload.ending === "failed" || /timed_out|refused|incomplete/.test(type)) return "error";
  if (type === "step.ended") return "tool";
  return type === "step.started" ? "message" : "other";
}

function linksOf({ steps, strategy }: Dispatch): Link[] {
  const nodes = new Map(steps.map((step) => [step.id, step.dependsOn]));
  // In a sequence each step depends on all earlier ones. Drawing only the link from the previous step says the same.
  return [...nodes].flatMap(([to, after]) =>
    after.slice(strategy === "sequential" ? -1 : 0).map((from) => ({ from, to })),
  );
}

/** A dispatch's graph with its steps below, either live or replayed event by event. */
export function DispatchGraph({ dispatch, positions, workerOf, readOnly }: Props): ReactNode {
  const { t } = useTranslation();
  const [picked, setPicked] = useState<CanvasSelection>();
  const [replayIndex, setReplayIndex] = useState<number>();
  const events =
    useQuery({ ...dispatchEventsQuery(dispatch.id, useAsOf()), enabled: replayIndex !== undefined }).data ?? [];
  const replayedEvent = replayIndex === undefined ? undefined : events[replayIndex];
  const past = useQuery({ ...dispatchQuery(dispatch.id, replayedEvent?.position), enabled: !!replayedEvent }).data;
  const { steps } = (replayedEvent && past) ?? dispatch;

  // The dispatch updates many times a second while its graph stays the same, so the layout is memoised on this string.
  const shape = JSON.stringify([[...new Set(dispatch.steps.map(({ id }) => id))], linksOf(dispatch)]);

  const [ids, links, laidOut] = useMemo(() => {
    const [ids, links] = JSON.parse(shape) as [string[], Link[]];
    return [
      ids,
      links,
      positions ? new Map(positions.map((position) => [position.id, position])) : autoLayout(ids, links),
    ] as const;
  }, [shape, positions]);

  const boxes = ids.map((id) => {
    const nodeSteps = steps.filter((step) => step.id === id);
    const shown =
      STATUS_PRIORITY.map((status) => nodeSteps.find((step) => step.status === status)).find(Boolean) ??
      nodeSteps.find((step) => step.incomplete) ??
      nodeSteps[0];
    const { x = 0, y = 0 } = laidOut.get(id) ?? {};
    const title = dispatch.steps.find((step) => step.id === id)?.title ?? id;
    return {
      id,
      x,
      y,
      title,
      detail: nodeSteps.map(workerOf).join(", "),
      status: stepStatusLabel(shown ?? { status: "pending" }),
    };
  });

  const chosen = steps.filter((step) => step.id === picked);

  return (
    <div
      className={clsx("grid grid-cols-1 gap-2", replayIndex !== undefined && "rounded-xl border-2 border-warning p-2")}
    >
      <Canvas
        label={t("dispatches.graph")}
        boxes={boxes}
        links={links}
        picked={picked}
        onPick={setPicked}
        fitKey={laidOut}
        className="h-80"
      />
      {replayIndex === undefined ? (
        <Button variant="quiet" icon={PlayIcon} className="justify-self-start" onClick={() => setReplayIndex(0)}>
          {t("dispatches.replay")}
        </Button>
      ) : (
        <div className="flex flex-wrap items-center gap-2">
          <Scrubber
            steps={events.length}
            step={replayIndex}
            onStep={setReplayIndex}
            marks={events.map(markOf)}
            valueText={replayedEvent?.sentence ?? ""}
          />
          <Button onClick={() => setReplayIndex(undefined)}>{t("time.now")}</Button>
          <p className="w-full truncate px-2 text-muted">{replayedEvent?.sentence}</p>
        </div>
      )}
      {steps.length > 0 && (
        <StepList
          dispatch={dispatch}
          steps={chosen.length > 0 ? chosen : steps}
          startsOpen={chosen.length > 0 || steps.length === 1}
          workerOf={workerOf}
          readOnly={readOnly || !!replayedEvent}
        />
      )}
    </div>
  );
}

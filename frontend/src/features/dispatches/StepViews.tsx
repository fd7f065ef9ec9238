import { PlayIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { useTranslation } from "react-i18next";
import { type MarkKind, Scrubber } from "~/components/domain/Scrubber";
import type { Point } from "~/components/flow/layout";
import { Button } from "~/components/ui/Button";
import { Skeleton } from "~/components/ui/QueryState";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import type { Schemas } from "~/lib/api/client";
import { useAsOf } from "~/lib/asOf";
import { storedChoice } from "~/lib/storage";
import { type Dispatch, dispatchEventsQuery, dispatchQuery, type Step } from "./queries";
import { StepList } from "./StepList";

// The canvas is large, and most people stay with the list.
const DispatchGraph = lazy(async () => ({ default: (await import("./DispatchGraph")).DispatchGraph }));

const VIEWS = ["list", "graph", "office"] as const;
export type StepView = (typeof VIEWS)[number];
const lastChosenView = storedChoice<StepView>("steps-view", VIEWS, "list");

interface Props {
  dispatch: Dispatch;
  /** Used in place of the view that was last chosen. */
  initialView?: StepView;
  positions?: (Point & { id: string })[];
  workerOf: (step: Step) => string;
  renderOffice: (steps: Step[], isPast: boolean) => ReactNode;
  readOnly: boolean;
}

function markOf({ type, payload }: Schemas["AuditEntry"]): MarkKind {
  if (payload.ending === "failed" || /timed_out|refused|incomplete/.test(type)) return "error";
  if (type === "step.ended") return "tool";
  return type === "step.started" ? "message" : "other";
}

/** A dispatch's steps in the one view that the user has chosen, either live or replayed event by event. */
export function StepViews({ dispatch, initialView, positions, workerOf, renderOffice, readOnly }: Props): ReactNode {
  const { t } = useTranslation();
  const [view, setView] = useState(initialView ?? lastChosenView.get());
  const [replayIndex, setReplayIndex] = useState<number>();
  const events =
    useQuery({ ...dispatchEventsQuery(dispatch.id, useAsOf()), enabled: replayIndex !== undefined }).data ?? [];
  const replayedEvent = replayIndex === undefined ? undefined : events[replayIndex];
  const past = useQuery({ ...dispatchQuery(dispatch.id, replayedEvent?.position), enabled: !!replayedEvent }).data;
  const { steps } = (replayedEvent && past) ?? dispatch;
  const shared = { dispatch, steps, workerOf, readOnly: readOnly || !!replayedEvent };
  const done = steps.filter(({ status, incomplete }) => status === "completed" && !incomplete).length;

  const choose = (chosen: StepView): void => {
    setView(chosen);
    lastChosenView.set(chosen);
  };

  return (
    <div
      className={clsx("grid grid-cols-1 gap-2", replayIndex !== undefined && "rounded-xl border-2 border-warning p-2")}
    >
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <h2 className="font-heading font-semibold">{t("dispatches.steps")}</h2>
        <span className="flex-1 whitespace-nowrap text-muted text-xs">
          {t("office.progress", { done, all: steps.length })}
        </span>
        {replayIndex === undefined && (
          <Button variant="quiet" icon={PlayIcon} onClick={() => setReplayIndex(0)}>
            {t("dispatches.replay")}
          </Button>
        )}
        <SegmentedControl
          label={t("dispatches.view")}
          choices={VIEWS.map((name) => [name, t(`dispatches.views.${name}`)])}
          value={view}
          onChange={choose}
        />
      </div>
      {replayIndex !== undefined && (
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
      {view === "list" && steps.length > 0 && <StepList {...shared} startsOpen={steps.length === 1} />}
      {view === "graph" && (
        <Suspense fallback={<Skeleton />}>
          <DispatchGraph {...shared} positions={positions} />
        </Suspense>
      )}
      {view === "office" && renderOffice(steps, shared.readOnly)}
    </div>
  );
}

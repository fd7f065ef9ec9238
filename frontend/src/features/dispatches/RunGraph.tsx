import { PlayIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { type ReactNode, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Canvas, type Picked } from "~/components/flow/Canvas";
import { arrange, type Link, type Point } from "~/components/flow/layout";
import { type MarkKind, Scrubber } from "~/components/Scrubber";
import { standingOf } from "~/components/StepBadge";
import type { Schemas } from "~/lib/api";
import { useAt } from "~/lib/moment";
import { type Dispatch, dispatchQuery, movesQuery, type Step } from "./queries";
import { StepList } from "./StepList";

/** A node that several members work on shows the first of these that any of them is in. */
const PRECEDENCE = [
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
  /** Where its workflow had each node. Without them, they are laid out. */
  places?: (Point & { id: string })[];
  workerOf: (step: Step) => string;
  readOnly: boolean;
}

function markOf({ type, payload }: Schemas["AuditEntry"]): MarkKind {
  if (payload.ending === "failed" || /timed_out|refused|incomplete/.test(type)) return "error";
  return type === "step.ended" ? "tool" : type === "step.started" ? "message" : "other";
}

function linksOf({ steps, strategy }: Dispatch): Link[] {
  const nodes = new Map(steps.map((step) => [step.id, step.dependsOn]));
  // In a sequence each step needs all before it, and the last of those says as much.
  return [...nodes].flatMap(([to, after]) =>
    after.slice(strategy === "sequential" ? -1 : 0).map((from) => ({ from, to })),
  );
}

/** A dispatch on the canvas, live or at any of its moves, with its steps below. */
export function RunGraph({ dispatch, places, workerOf, readOnly }: Props): ReactNode {
  const [{ t }, [picked, setPicked], [move, setMove]] = [useTranslation(), useState<Picked>(), useState<number>()];
  const moves = useQuery({ ...movesQuery(dispatch.id, useAt()), enabled: move !== undefined }).data ?? [];
  const moment = move === undefined ? undefined : moves[move];
  const past = useQuery({ ...dispatchQuery(dispatch.id, moment?.position), enabled: !!moment }).data;
  const { steps } = (moment && past) ?? dispatch;

  // Tokens arrive many times a second, and the shape stays the same.
  const shape = JSON.stringify([[...new Set(dispatch.steps.map(({ id }) => id))], linksOf(dispatch)]);
  const [ids, links, laidOut] = useMemo(() => {
    const [ids, links] = JSON.parse(shape) as [string[], Link[]];
    return [ids, links, places ? new Map(places.map((place) => [place.id, place])) : arrange(ids, links)] as const;
  }, [shape, places]);
  const boxes = ids.map((id) => {
    const own = steps.filter((step) => step.id === id);
    const shown =
      PRECEDENCE.map((status) => own.find((step) => step.status === status)).find(Boolean) ??
      own.find((step) => step.incomplete) ??
      own[0];
    const { x = 0, y = 0 } = laidOut.get(id) ?? {};
    const title = dispatch.steps.find((step) => step.id === id)?.title ?? id;
    return {
      id,
      x,
      y,
      title,
      detail: own.map(workerOf).join(", "),
      status: standingOf(shown ?? { status: "pending" }),
    };
  });
  const chosen = steps.filter((step) => step.id === picked);

  return (
    <div className={clsx("grid grid-cols-1 gap-2", move !== undefined && "rounded-xl border-2 border-warning p-2")}>
      <Canvas
        label={t("dispatches.graph")}
        boxes={boxes}
        links={links}
        picked={picked}
        onPick={setPicked}
        fit={laidOut}
        className="h-80"
      />
      {move === undefined ? (
        <Button look="quiet" icon={PlayIcon} className="justify-self-start" onClick={() => setMove(0)}>
          {t("dispatches.replay")}
        </Button>
      ) : (
        <div className="flex flex-wrap items-center gap-2">
          <Scrubber
            steps={moves.length}
            step={move}
            onStep={setMove}
            marks={moves.map(markOf)}
            valueText={moment?.sentence ?? ""}
          />
          <Button onClick={() => setMove(undefined)}>{t("time.now")}</Button>
          <p className="w-full truncate px-2 text-muted">{moment?.sentence}</p>
        </div>
      )}
      {steps.length > 0 && (
        <StepList
          dispatch={dispatch}
          steps={chosen.length > 0 ? chosen : steps}
          startsOpen={chosen.length > 0 || steps.length === 1}
          workerOf={workerOf}
          readOnly={readOnly || !!moment}
        />
      )}
    </div>
  );
}

import { type ReactNode, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { stepStatusLabel } from "~/components/domain/statusLabel";
import { Canvas, type CanvasSelection } from "~/components/flow/Canvas";
import { autoLayout, type Link, type Point } from "~/components/flow/layout";
import type { Dispatch, Step } from "./queries";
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
  /** The dispatch's steps, which in a replay are those of an earlier moment. */
  steps: Step[];
  /** The nodes' positions in the workflow. Without them, the nodes are laid out automatically. */
  positions?: (Point & { id: string })[];
  workerOf: (step: Step) => string;
  readOnly: boolean;
}

function linksOf({ steps, strategy }: Dispatch): Link[] {
  const nodes = new Map(steps.map((step) => [step.id, step.dependsOn]));
  // In a sequence each step depends on all earlier ones. Drawing only the link from the previous step says the same.
  return [...nodes].flatMap(([to, after]) =>
    after.slice(strategy === "sequential" ? -1 : 0).map((from) => ({ from, to })),
  );
}

/** The steps and their order. The step that is picked opens below. */
export function DispatchGraph({ dispatch, steps, positions, workerOf, readOnly }: Props): ReactNode {
  const { t } = useTranslation();
  const [picked, setPicked] = useState<CanvasSelection>();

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
    <>
      <Canvas
        label={t("dispatches.graph")}
        boxes={boxes}
        links={links}
        picked={picked}
        onPick={setPicked}
        fitKey={laidOut}
        className="h-80"
      />
      {chosen.length > 0 ? (
        <StepList dispatch={dispatch} steps={chosen} startsOpen workerOf={workerOf} readOnly={readOnly} />
      ) : (
        <p className="text-muted text-xs">{t("dispatches.pickStep")}</p>
      )}
    </>
  );
}

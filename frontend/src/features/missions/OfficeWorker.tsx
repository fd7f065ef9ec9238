// One worker, as each of the office's layouts draws it.

import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import type { CSSProperties, ReactNode } from "react";
import { StatusBadge, type Tone } from "~/components/ui/StatusBadge";
import { Robot } from "./Robot";
import { WORKER_COLOURS } from "./robotSprites";

export interface OfficeWorker {
  /** The step's index in the plan, which picks the robot and its colour. */
  index: number;
  name: string;
  task: string;
  sessionKey: string;
  /** Its last line, or the tool that it is using. */
  activity: string;
  working: boolean;
  status: { tone: Tone; text: string };
}

interface Props {
  worker: OfficeWorker;
}

function WorkerLink({ worker, className, children }: Props & { className: string; children: ReactNode }): ReactNode {
  const style = { "--worker": WORKER_COLOURS[worker.index % WORKER_COLOURS.length] } as CSSProperties;
  return (
    <Link
      to="/chat/$sessionKey"
      params={{ sessionKey: worker.sessionKey }}
      style={style}
      className={clsx("min-w-0 rounded-lg", className)}
    >
      {children}
    </Link>
  );
}

function Name({ worker }: Props): ReactNode {
  // Mixed with the theme's text colour, it stays readable on light and dark alike.
  const textColour = "text-[color-mix(in_srgb,var(--worker)_40%,var(--theme-text))]";
  return (
    <>
      <span className={`block max-w-full truncate font-heading font-semibold ${textColour}`}>{worker.name}</span>
      <span className="block max-w-full truncate text-xs" title={worker.task}>
        {worker.task}
      </span>
    </>
  );
}

const GLOW = "shadow-[0_0_14px_-3px_var(--worker)]";

export function GridWorker({ worker }: Props): ReactNode {
  return (
    <WorkerLink
      worker={worker}
      className={clsx(
        "grid grid-cols-1 content-start gap-2 border border-(--worker)/60 bg-card p-3",
        worker.working && GLOW,
      )}
    >
      <span className="flex items-center gap-3">
        <Robot index={worker.index} working={worker.working} />
        <span className="min-w-0">
          <Name worker={worker} />
        </span>
      </span>
      <span className="wrap-anywhere line-clamp-2 h-8 text-muted text-xs">{worker.activity}</span>
      <span>
        <StatusBadge tone={worker.status.tone}>{worker.status.text}</StatusBadge>
      </span>
    </WorkerLink>
  );
}

export function RoundtableWorker({ worker }: Props): ReactNode {
  return (
    <WorkerLink worker={worker} className="flex w-36 flex-col items-center gap-0.5 text-center">
      <span className={clsx("rounded-full bg-card p-2.5 ring-(--worker) ring-2", worker.working && GLOW)}>
        <Robot index={worker.index} working={worker.working} />
      </span>
      <Name worker={worker} />
      <span className="block h-4 max-w-full truncate text-muted text-xs">{worker.activity}</span>
      <StatusBadge tone={worker.status.tone}>{worker.status.text}</StatusBadge>
    </WorkerLink>
  );
}

/** In the near row the parts are stacked in reverse order, so that the two rows mirror each other across the table. */
export function WarRoomWorker({ worker, near }: Props & { near: boolean }): ReactNode {
  return (
    <WorkerLink
      worker={worker}
      className={clsx(
        "flex w-36 sm:w-44 shrink-0 items-center gap-1 text-center",
        near ? "flex-col-reverse" : "flex-col",
      )}
    >
      <span
        className={clsx(
          "relative mx-1 rounded-xl border border-(--worker)/60 bg-card px-3 py-2 text-xs",
          near ? "mt-1" : "mb-1",
          !worker.activity && "invisible",
        )}
      >
        <span className="wrap-anywhere line-clamp-3 min-h-4 text-left">{worker.activity}</span>
        <span
          className={clsx(
            "absolute left-1/2 size-2 -translate-x-1/2 rotate-45 border-(--worker)/60 bg-card",
            near ? "-top-[5px] border-t border-l" : "-bottom-[5px] border-r border-b",
          )}
        />
      </span>
      <Robot index={worker.index} working={worker.working} />
      <span className="w-full">
        <Name worker={worker} />
      </span>
      <span className="text-muted text-xs">{worker.status.text}</span>
      <span
        className={clsx(
          "h-1.5 w-4/5 rounded-full bg-(--worker)",
          worker.working ? "motion-safe:animate-pulse" : worker.status.tone !== "complete" && "opacity-30",
        )}
      />
    </WorkerLink>
  );
}

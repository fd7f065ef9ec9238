// One worker, as each of the office's layouts draws it.

import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import type { CSSProperties, ReactNode } from "react";
import { StatusBadge, type Tone } from "~/components/StatusBadge";
import { Robot } from "./Robot";
import { ACCENTS } from "./robots";

export interface Worker {
  /** Its place in the plan, which gives it its looks. */
  index: number;
  name: string;
  task: string;
  sessionKey: string;
  /** Its last line, or the tool that it is using. */
  saying: string;
  working: boolean;
  standing: { tone: Tone; text: string };
}

interface Props {
  worker: Worker;
}

function Frame({ worker, className, children }: Props & { className: string; children: ReactNode }): ReactNode {
  const style = { "--worker": ACCENTS[worker.index % ACCENTS.length] } as CSSProperties;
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
  const ink = "text-[color-mix(in_srgb,var(--worker)_40%,var(--theme-text))]";
  return (
    <>
      <span className={`block max-w-full truncate font-heading font-semibold ${ink}`}>{worker.name}</span>
      <span className="block max-w-full truncate text-xs" title={worker.task}>
        {worker.task}
      </span>
    </>
  );
}

const GLOW = "shadow-[0_0_14px_-3px_var(--worker)]";

export function Desk({ worker }: Props): ReactNode {
  return (
    <Frame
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
      <span className="wrap-anywhere line-clamp-2 h-8 text-muted text-xs">{worker.saying}</span>
      <span>
        <StatusBadge tone={worker.standing.tone}>{worker.standing.text}</StatusBadge>
      </span>
    </Frame>
  );
}

export function Seat({ worker }: Props): ReactNode {
  return (
    <Frame worker={worker} className="flex w-36 flex-col items-center gap-0.5 text-center">
      <span className={clsx("rounded-full bg-card p-2.5 ring-(--worker) ring-2", worker.working && GLOW)}>
        <Robot index={worker.index} working={worker.working} />
      </span>
      <Name worker={worker} />
      <span className="block h-4 max-w-full truncate text-muted text-xs">{worker.saying}</span>
      <StatusBadge tone={worker.standing.tone}>{worker.standing.text}</StatusBadge>
    </Frame>
  );
}

/** The far row is upside down in its order, so that both face the table. */
export function Post({ worker, near }: Props & { near: boolean }): ReactNode {
  return (
    <Frame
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
          !worker.saying && "invisible",
        )}
      >
        <span className="wrap-anywhere line-clamp-3 min-h-4 text-left">{worker.saying}</span>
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
      <span className="text-muted text-xs">{worker.standing.text}</span>
      <span
        className={clsx(
          "h-1.5 w-4/5 rounded-full bg-(--worker)",
          worker.working ? "motion-safe:animate-pulse" : worker.standing.tone !== "complete" && "opacity-30",
        )}
      />
    </Frame>
  );
}

import clsx from "clsx";
import type { ReactNode } from "react";

const TONES = {
  active: "text-accent",
  /** It waits for the user. */
  attention: "text-attention",
  idle: "text-muted",
  warning: "text-warning",
  error: "text-danger",
  complete: "text-success",
} as const;

export type Tone = keyof typeof TONES;

export function StatusDot({ tone }: { tone: Tone }): ReactNode {
  const pulse = tone === "active" && "motion-safe:animate-pulse";
  return (
    <span aria-hidden className={clsx("inline-block size-2 shrink-0 rounded-full bg-current", TONES[tone], pulse)} />
  );
}

export function StatusBadge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  const pill =
    "inline-flex h-6 shrink-0 items-center gap-2 whitespace-nowrap rounded-full border border-current/30 px-2 font-medium text-xs";
  return (
    <span className={clsx(pill, TONES[tone])}>
      <StatusDot tone={tone} />
      {children}
    </span>
  );
}

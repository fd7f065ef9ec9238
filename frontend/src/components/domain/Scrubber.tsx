// The time scrubber: a slider with play controls, and a mark for each event.

import { ArrowLeft01Icon, ArrowRight01Icon, PauseIcon, PlayIcon } from "@hugeicons/core-free-icons";
import clsx from "clsx";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { Select } from "~/components/ui/Fields";
import type { Schemas } from "~/lib/api/client";

export type MarkKind = Schemas["MarkKind"];

/** From least to most important. They differ in height as well as in colour. */
const MARK_CLASSES: Record<MarkKind, string> = {
  other: "h-1 bg-line",
  model: "h-1.5 bg-text",
  message: "h-2.5 bg-muted",
  tool: "h-3.5 bg-success",
  approval: "h-5 bg-attention",
  error: "h-6 bg-danger",
};
const KINDS_BY_IMPORTANCE = Object.keys(MARK_CLASSES);
const SLOTS = 240;
const SPEEDS = [1, 4, 16, 64];

interface Props {
  /** `step` runs from 0 to one less than this. */
  steps: number;
  step: number;
  onStep: (step: number) => void;
  /** What a screen reader says for the current step. */
  valueText: string;
  marks?: readonly MarkKind[];
}

export function Scrubber({ steps, step, onStep, valueText, marks }: Props): ReactNode {
  const { t } = useTranslation();
  const [playing, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(4);
  const last = Math.max(steps - 1, 0);
  const isPlaying = playing && step < last;

  useEffect(() => {
    // Above eight steps a second, skip steps instead of rendering more often.
    const stride = Math.ceil(speed / 8);
    const timer = isPlaying
      ? setTimeout(() => onStep(Math.min(step + stride, last)), (1000 * stride) / speed)
      : undefined;
    return () => clearTimeout(timer);
  }, [isPlaying, speed, step, last, onStep]);

  const go = (to: number): void => {
    setPlaying(false);
    onStep(to);
  };

  const toggle = (): void => {
    if (step >= last) onStep(0);
    setPlaying(!isPlaying);
  };

  // Where several marks share a slot, the most important one is shown.
  const slots = useMemo(() => {
    const shown = new Map<number, MarkKind>();
    marks?.forEach((kind, index) => {
      const slot = Math.round((index / Math.max(last, 1)) * SLOTS);
      if (KINDS_BY_IMPORTANCE.indexOf(kind) >= KINDS_BY_IMPORTANCE.indexOf(shown.get(slot) ?? "other")) {
        shown.set(slot, kind);
      }
    });
    return [...shown];
  }, [marks, last]);

  return (
    <div className="flex min-w-0 flex-1 basis-80 flex-wrap items-center gap-1">
      <IconButton
        icon={isPlaying ? PauseIcon : PlayIcon}
        label={t(isPlaying ? "time.pause" : "time.play")}
        onClick={toggle}
      />
      <IconButton icon={ArrowLeft01Icon} label={t("time.back")} disabled={step <= 0} onClick={() => go(step - 1)} />
      <IconButton
        icon={ArrowRight01Icon}
        label={t("time.forward")}
        disabled={step >= last}
        onClick={() => go(step + 1)}
      />
      <Select aria-label={t("time.speed")} value={speed} onChange={(event) => setSpeed(Number(event.target.value))}>
        {SPEEDS.map((count) => (
          <option key={count} value={count}>
            {t("time.perSecond", { rate: count })}
          </option>
        ))}
      </Select>
      <div className="relative mx-3 h-9 min-w-48 flex-1 rounded outline-accent outline-offset-4 has-focus-visible:outline-2">
        <div className="absolute inset-x-0 bottom-1 h-px bg-muted" />
        {slots.map(([slot, kind]) => (
          <div
            key={slot}
            className={clsx("absolute bottom-1 w-0.5", MARK_CLASSES[kind])}
            style={{ left: `${(100 * slot) / SLOTS}%` }}
          />
        ))}
        <div
          className="absolute inset-y-0 -ml-px w-1 rounded bg-warning"
          style={{ left: `${(100 * step) / Math.max(last, 1)}%` }}
        />
        <input
          type="range"
          aria-label={t("time.scrubber")}
          aria-valuetext={valueText}
          min={0}
          max={last}
          value={step}
          onChange={(event) => go(event.target.valueAsNumber)}
          className="absolute -inset-x-2 h-full w-[calc(100%+1rem)] cursor-pointer opacity-0"
        />
      </div>
    </div>
  );
}

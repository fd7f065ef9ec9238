import clsx from "clsx";
import type { ReactNode } from "react";
import { ROBOTS } from "./robotSprites";

const PIXEL_COLOURS = { "#": "var(--worker)", "+": "color-mix(in srgb, var(--worker) 62%, black)", o: "white" };

/** A pixel-art robot in the colour of the CSS variable `--worker`. */
export function Robot({ index, working }: { index: number; working: boolean }): ReactNode {
  const rows = ROBOTS[index % ROBOTS.length] ?? [];
  const pixels = (wanted: string): string =>
    rows.flatMap((row, y) => [...row].map((pixel, x) => (pixel === wanted ? `M${x} ${y}h1v1h-1z` : ""))).join("");
  return (
    <svg
      aria-hidden="true"
      viewBox="0 0 12 13"
      shapeRendering="crispEdges"
      className={clsx("h-13 w-12 shrink-0", working && "motion-safe:animate-bob")}
    >
      {Object.entries(PIXEL_COLOURS).map(([pixel, fill]) => (
        <path key={pixel} d={pixels(pixel)} style={{ fill }} />
      ))}
    </svg>
  );
}

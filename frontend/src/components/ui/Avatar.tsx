import type { ReactNode } from "react";

/** An agent's colour is the same in every theme. It is used only as a tint, because text in it might be unreadable. */
const HUES = {
  red: 22,
  orange: 56,
  amber: 80,
  yellow: 98,
  lime: 129,
  green: 150,
  emerald: 165,
  teal: 182,
  cyan: 211,
  sky: 233,
  blue: 255,
  indigo: 277,
  violet: 294,
  purple: 308,
  pink: 350,
  rose: 8,
} as const;

export const AVATAR_COLOURS = Object.entries(HUES).map(([name, hue]) => ({
  name: name as keyof typeof HUES,
  id: `text-${name}-400`,
  paint: (opacity = 1): string => `oklch(0.74 0.16 ${hue} / ${opacity})`,
}));

export function Avatar({ emoji, color }: { emoji: string; color: string }): ReactNode {
  const paint = AVATAR_COLOURS.find(({ id }) => id === color)?.paint;
  return (
    <span
      aria-hidden
      className="grid size-10 shrink-0 place-items-center overflow-hidden whitespace-nowrap rounded-lg border text-xl"
      style={{ background: paint?.(0.18), borderColor: paint?.(0.6) }}
    >
      {emoji}
    </span>
  );
}

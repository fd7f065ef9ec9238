// The theme's colours and font for canvases, the editor and the terminal, which cannot use CSS variables.

/** Resolves a CSS variable to `#rrggbbaa`, by painting one pixel with it. */
export function resolveColour(variable: string): string {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  if (!context) return "#808080";
  context.fillStyle = getComputedStyle(document.documentElement).getPropertyValue(variable);
  context.fillRect(0, 0, 1, 1);
  const rgba = context.getImageData(0, 0, 1, 1).data;
  const hex = Array.from(rgba, (channel) => channel.toString(16).padStart(2, "0"));
  return `#${hex.join("")}`;
}

export const MONO_FONT = '"JetBrains Mono Variable", ui-monospace, "Noto Sans Mono CJK SC", monospace';

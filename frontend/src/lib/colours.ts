/** One of the theme's variables as `#rrggbbaa`, for what is not drawn with CSS. */
export function colour(variable: string): string {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  if (!pen) return "#808080";
  pen.fillStyle = getComputedStyle(document.documentElement).getPropertyValue(variable);
  pen.fillRect(0, 0, 1, 1);
  return `#${Array.from(pen.getImageData(0, 0, 1, 1).data, (part) => part.toString(16).padStart(2, "0")).join("")}`;
}

export const MONO = '"JetBrains Mono Variable", ui-monospace, "Noto Sans Mono CJK SC", monospace';

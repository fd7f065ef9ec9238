import type { Schemas } from "~/lib/api/client";
import { formatPercent } from "~/lib/format";

export function formatInterval({ low, high }: Schemas["PassRate"]): string {
  return `${formatPercent(low)}–${formatPercent(high)}`;
}

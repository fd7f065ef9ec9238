// What a screen needs beyond Studio itself: a backend to do the work, or a Hermes home.

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ConnectionNotice } from "~/features/backends/ConnectionNotice";
import { backendsQuery, connectionQuery } from "~/features/backends/queries";

/** Which requirements are missing. Both are false while their queries load. */
export function useMissingRequirements(): Record<"home" | "backend", boolean> {
  const status = useQuery(connectionQuery).data;
  const backends = useQuery(backendsQuery).data;
  return { home: status?.capabilities.memory === false, backend: !!backends?.every(({ selectable }) => !selectable) };
}

export function NoBackendNotice(): ReactNode {
  const missing = useMissingRequirements();
  const backends = useQuery(backendsQuery).data;
  return missing.backend && <ConnectionNotice backend={backends?.[0]} />;
}

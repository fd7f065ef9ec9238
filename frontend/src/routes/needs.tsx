// What a screen needs beyond Studio itself: a backend to do the work, or a Hermes home.

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ConnectionNotice } from "~/features/connection/ConnectionNotice";
import { backendsQuery, connectionQuery } from "~/features/connection/queries";

/** Nothing is lacking until that is known. */
export function useLacks(): Record<"home" | "backend", boolean> {
  const [status, backends] = [useQuery(connectionQuery).data, useQuery(backendsQuery).data];
  return { home: status?.capabilities.memory === false, backend: !!backends?.every(({ selectable }) => !selectable) };
}

export function NoBackend(): ReactNode {
  const [lacks, backends] = [useLacks(), useQuery(backendsQuery).data];
  return lacks.backend && <ConnectionNotice backend={backends?.[0]} />;
}

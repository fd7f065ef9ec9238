import { useQuery } from "@tanstack/react-query";
import { use } from "react";
import { api, call, type Schemas } from "~/lib/api/client";
import { isTurnOpen, type Turn } from "./queries";
import { TranscriptContext } from "./transcriptContext";

const PAGE_SIZE = 1000;

async function allowedEvents({ id, sessionKey, position }: Schemas["Run"]): Promise<Schemas["LogEvent"][]> {
  const all: Schemas["LogEvent"][] = [];
  for (;;) {
    const query = { sessionKey, type: "call.allowed", after: all.at(-1)?.position ?? position, limit: PAGE_SIZE };
    const { events } = await call(api.GET("/api/log", { params: { query } }));
    all.push(...events);
    if (events.length < PAGE_SIZE) return all.filter(({ stream }) => stream.endsWith(id));
  }
}

/**
 * Tells whether a subagent's call has not been let through. A turn asks for one approval at a time, so a second call that
 * needs one waits without a request of its own, and only the log tells it from a call that runs.
 */
export function useHeldCalls(turn: Turn): (tool: Schemas["Tool"]) => boolean {
  const { at = Number.POSITIVE_INFINITY } = use(TranscriptContext);
  const { run } = turn;
  const isAsking = isTurnOpen(turn) && run.status === "waiting_for_approval";

  const { data } = useQuery({
    queryKey: ["allowed-calls", run.id],
    queryFn: () => allowedEvents(run),
    enabled: isAsking,
    meta: { follows: ({ type, sessionKey }) => type === "call.allowed" && sessionKey === run.sessionKey },
  });

  return ({ id, result }) =>
    isAsking && result == null && !data?.some(({ payload, position }) => payload.key === id && position <= at);
}

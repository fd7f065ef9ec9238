import { queryOptions } from "@tanstack/react-query";
import type { ChangeList } from "~/components/domain/changes/changeList";
import { api, call } from "~/lib/api/client";
import { type AsOf, asOfOptions } from "~/lib/asOf";

/** One turn's changes, or without `runId` the whole chat's. */
export interface ChangeSource {
  sessionKey: string;
  runId?: string;
  at?: AsOf;
}

export function fetchChanges({ sessionKey, runId, at }: ChangeSource, path?: string): Promise<ChangeList> {
  const query = { path, at: at?.toString() };
  return runId
    ? call(api.GET("/api/runs/{id}/changes", { params: { path: { id: runId }, query } }))
    : call(api.GET("/api/sessions/{key}/changes", { params: { path: { key: sessionKey }, query } }));
}

export function changesQuery(source: ChangeSource) {
  return queryOptions({
    queryKey: ["changes", source],
    queryFn: () => fetchChanges(source),
    meta: {
      follows: ({ type, sessionKey }) =>
        ["undo.finished", "checkpoints.dropped"].includes(type) ||
        (sessionKey === source.sessionKey && /^(changes|checkpoint)\./.test(type)),
      pauseMs: 500,
    },
    gcTime: 0,
    ...asOfOptions(source.at),
  });
}

import { api, call, type Schemas } from "~/lib/api/client";

export type RewindPlan = Schemas["RewindPlan"];

export function fetchRewindPlan(key: string, query: { at: string } | { redoRunId: string }): Promise<RewindPlan> {
  return call(api.GET("/api/sessions/{key}/rewind", { params: { path: { key }, query } }));
}

export function hasChanges({ files, learned, conflicts }: RewindPlan): boolean {
  return files.length + learned.length + conflicts.length > 0;
}

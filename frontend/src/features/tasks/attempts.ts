import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";
import { useProjects } from "~/lib/projects";

export type Attempt = Schemas["CardAttempt"];

function attemptsQuery(id: string, at: AsOf) {
  const params = { path: { id }, query: { at: at?.toString() } };
  return queryOptions({
    queryKey: ["card attempts", id, at],
    queryFn: async () => (await call(api.GET("/api/tasks/{id}/attempts", { params }))).attempts,
    meta: { showsSpend: true, ...refetchOn("dispatch.", "step.", "check.", "worktree.", "task.linked") },
    ...asOfOptions(at),
  });
}

/** The attempts of a card's latest run. Only work in a project has checks and worktrees, so others are spared the request. */
export function useAttempts(id: string, hasRun: boolean, at?: AsOf) {
  const enabled = useProjects().length > 0 && hasRun;
  const query = useQuery({ ...attemptsQuery(id, at), enabled });
  const hasOpenWorktree = enabled && !!query.data?.some(({ worktree }) => worktree?.state === "open");
  return { query, enabled, hasOpenWorktree };
}

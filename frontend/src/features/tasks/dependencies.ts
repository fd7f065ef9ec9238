import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export type Dependency = Schemas["TaskDependency"];

export function dependenciesQuery(at?: AsOf) {
  return queryOptions({
    queryKey: ["task dependencies", at],
    queryFn: async () =>
      (await call(api.GET("/api/task-dependencies", { params: { query: { at: at?.toString() } } }))).dependencies,
    meta: { ...refetchOn("task.dependency_", "task.moved", "task.edited", "task.deleted"), pauseMs: 300 },
    ...asOfOptions(at),
  });
}

/** For each card that waits, how many of its dependencies are not done. */
export function countOpen(dependencies: Dependency[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { taskId, column } of dependencies) {
    if (column !== "done") counts.set(taskId, (counts.get(taskId) ?? 0) + 1);
  }
  return counts;
}

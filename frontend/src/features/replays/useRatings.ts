import { useQuery } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { usePerson } from "~/lib/people";
import { type Run, ratingsQuery } from "./queries";

export type Rating = Schemas["Rating"];

/** A turn's ratings: the signed-in person's, and everybody else's. */
export function useRatings(run: Run): { own: Rating | undefined; others: Rating[] } {
  const { id } = usePerson();
  const ratings = useQuery(ratingsQuery(run.sessionKey)).data?.filter(({ runId }) => runId === run.id) ?? [];
  return { own: ratings.find(({ userId }) => userId === id), others: ratings.filter(({ userId }) => userId !== id) };
}

export async function rate(run: Run, body: Schemas["NewRating"], headers?: Record<string, string>): Promise<void> {
  await call(api.PUT("/api/runs/{id}/rating", { params: { path: { id: run.id } }, headers, body }));
  await refresh(ratingsQuery(run.sessionKey).queryKey);
}

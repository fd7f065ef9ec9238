import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api";
import { type At, whenPast } from "~/lib/moment";
import { following } from "~/lib/queries";

export type Job = Schemas["Job"];
export type JobRun = Schemas["JobRun"];
export type Channel = Schemas["Channel"];

export const LOCAL = "local";

export function jobsQuery(at?: At) {
  return queryOptions({
    queryKey: ["jobs", at],
    queryFn: async () => (await call(api.GET("/api/hermes-jobs", { params: { query: { at: at?.toString() } } }))).jobs,
    meta: following("job.", "config.", "approval.", "run.started", "run.held", "run.released"),
    ...whenPast(at),
  });
}

/** Of one job, or of all. */
export function runsQuery(jobId: string | undefined, at?: At) {
  return infiniteQueryOptions({
    queryKey: ["job-runs", jobId, at],
    queryFn: ({ pageParam: before }) =>
      call(api.GET("/api/hermes-runs", { params: { query: { jobId, before, limit: 25, at: at?.toString() } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ nextBefore }) => nextBefore ?? undefined,
    select: ({ pages }) => pages.flatMap(({ runs }) => runs),
    meta: following("job.", "channel.", "approval.", "run.started", "run.held", "run.released", "session.imported"),
    ...whenPast(at),
  });
}

export function channelsQuery(at?: At) {
  return queryOptions({
    queryKey: ["channels", at],
    queryFn: async () => (await call(api.GET("/api/channels", { params: { query: { at: at?.toString() } } }))).channels,
    meta: following("channel."),
    ...whenPast(at),
  });
}

export function previewQuery(schedule: string, timezone: string) {
  return queryOptions({
    queryKey: ["schedule", schedule, timezone],
    queryFn: () => call(api.GET("/api/schedule-preview", { params: { query: { schedule, timezone } } })),
    gcTime: 0,
  });
}

/** What an entry of a job's `deliver` goes by. */
export function channelName(entry: string, channels: Channel[]): string {
  return channels.find(({ id }) => id === entry)?.name ?? entry;
}

import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn, WAIT_EVENTS } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export type Job = Schemas["Job"];
export type JobRun = Schemas["JobRun"];
export type Channel = Schemas["Channel"];

export const LOCAL = "local";

export function jobsQuery(at?: AsOf) {
  return queryOptions({
    queryKey: ["jobs", at],
    queryFn: async () => (await call(api.GET("/api/hermes-jobs", { params: { query: { at: at?.toString() } } }))).jobs,
    meta: refetchOn("job.", "config.", ...WAIT_EVENTS),
    ...asOfOptions(at),
  });
}

/** The runs of one job, or of all jobs without `jobId`. */
export function runsQuery(jobId: string | undefined, at?: AsOf) {
  return infiniteQueryOptions({
    queryKey: ["job-runs", jobId, at],
    queryFn: ({ pageParam: before }) =>
      call(api.GET("/api/hermes-runs", { params: { query: { jobId, before, limit: 25, at: at?.toString() } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ nextBefore }) => nextBefore ?? undefined,
    select: ({ pages }) => pages.flatMap(({ runs }) => runs),
    meta: refetchOn("job.", "channel.", ...WAIT_EVENTS, "session.imported"),
    ...asOfOptions(at),
  });
}

export function channelsQuery(at?: AsOf) {
  return queryOptions({
    queryKey: ["channels", at],
    queryFn: async () => (await call(api.GET("/api/channels", { params: { query: { at: at?.toString() } } }))).channels,
    meta: refetchOn("channel."),
    ...asOfOptions(at),
  });
}

export function previewQuery(schedule: string, timezone: string) {
  return queryOptions({
    queryKey: ["schedule", schedule, timezone],
    queryFn: () => call(api.GET("/api/schedule-preview", { params: { query: { schedule, timezone } } })),
    gcTime: 0,
  });
}

/** The display name for an entry in a job's `deliver` list. */
export function channelName(entry: string, channels: Channel[]): string {
  return channels.find(({ id }) => id === entry)?.name ?? entry;
}

import { queryOptions } from "@tanstack/react-query";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";

/** The command line changes the folder without an event. */
export const backupsQuery = queryOptions({
  queryKey: ["backups"],
  queryFn: () => call(api.GET("/api/backups")),
  gcTime: 0,
  refetchOnWindowFocus: "always",
  meta: refetchOn("backup."),
});

export const diskQuery = queryOptions({
  queryKey: ["disk"],
  queryFn: () => call(api.GET("/api/disk")),
  gcTime: 0,
  meta: { ...refetchOn("backup.taken", "backup.deleted", "retention.applied"), pauseMs: 5000 },
});

export const retentionQuery = queryOptions({
  queryKey: ["retention"],
  queryFn: () => call(api.GET("/api/retention")),
  meta: refetchOn("retention."),
});

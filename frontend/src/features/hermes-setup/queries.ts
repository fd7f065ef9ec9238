import { queryOptions } from "@tanstack/react-query";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";

/** Polls, because the installer's and the gateway's progress is not recorded as events. */
export const setupQuery = queryOptions({
  queryKey: ["setup"],
  queryFn: () => call(api.GET("/api/setup")),
  refetchInterval: ({ state: { data } }) =>
    data?.installation?.running || data?.gateway === "starting" ? 1000 : 10_000,
  staleTime: 0,
  meta: refetchOn("config.", "gateway.", "hermes.", "provider.", "settings."),
});

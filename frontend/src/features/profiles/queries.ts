import { queryOptions } from "@tanstack/react-query";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";

export const DEFAULT_PROFILE = "default";

export const profilesQuery = queryOptions({
  queryKey: ["profiles"],
  queryFn: () => call(api.GET("/api/profiles/list")),
  staleTime: 0,
  meta: refetchOn("profile.", "config.", "skill."),
});

export const providersQuery = queryOptions({
  queryKey: ["providers"],
  queryFn: async () => (await call(api.GET("/api/hermes-config"))).providers,
});

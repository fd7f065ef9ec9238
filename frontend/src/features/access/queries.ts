import { queryOptions } from "@tanstack/react-query";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";

/** A use is not an event, so the time of the last one is fetched again whenever it comes into view. */
const SHOWS_LAST_USE = { refetchOnMount: "always", refetchOnWindowFocus: "always" } as const;

export const devicesQuery = queryOptions({
  queryKey: ["me", "devices"],
  queryFn: async () => (await call(api.GET("/api/me/devices"))).devices,
  meta: refetchOn("login.", "push.", "user.", "settings."),
  ...SHOWS_LAST_USE,
});

export const identitiesQuery = queryOptions({
  queryKey: ["me", "identities"],
  queryFn: async () => (await call(api.GET("/api/me/identities"))).identities,
  meta: refetchOn("identity."),
});

export const tokensQuery = queryOptions({
  queryKey: ["me", "tokens"],
  queryFn: async () => (await call(api.GET("/api/tokens"))).tokens,
  meta: refetchOn("token."),
  ...SHOWS_LAST_USE,
});

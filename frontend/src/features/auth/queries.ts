import { queryOptions } from "@tanstack/react-query";
import { api, call } from "~/lib/api";
import { following, LOGIN_KEY } from "~/lib/queries";

export const loginQuery = queryOptions({
  queryKey: LOGIN_KEY,
  queryFn: () => call(api.GET("/api/auth-check")),
  meta: following("settings.", "login."),
  // Another window may have signed in.
  refetchOnWindowFocus: "always",
});

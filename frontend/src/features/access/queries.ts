import { queryOptions } from "@tanstack/react-query";
import { api, call } from "~/lib/api/client";
import { LOGIN_KEY, refetchOn } from "~/lib/api/queries";

export const loginQuery = queryOptions({
  queryKey: LOGIN_KEY,
  queryFn: () => call(api.GET("/api/auth-check")),
  meta: refetchOn("settings.", "login."),
  // Another window may have signed in.
  refetchOnWindowFocus: "always",
});

import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";

export type Snippet = Schemas["Snippet"];

export const snippetsQuery = queryOptions({
  queryKey: ["snippets"],
  queryFn: async () => (await call(api.GET("/api/snippets"))).snippets,
  meta: refetchOn("snippet."),
});

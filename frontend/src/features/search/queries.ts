import { infiniteQueryOptions, keepPreviousData } from "@tanstack/react-query";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";

export function searchQuery(q: string, sessionKey?: string) {
  return infiniteQueryOptions({
    queryKey: ["search", q, sessionKey],
    queryFn: ({ pageParam, signal }) =>
      call(api.GET("/api/search", { signal, params: { query: { q, sessionKey, before: pageParam, limit: 30 } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.nextBefore,
    select: (data) => data.pages.flatMap((page) => page.results),
    placeholderData: keepPreviousData,
    gcTime: 0,
    meta: refetchOn("session.deleted", "session.undeleted"),
  });
}

// Completes a file's path after an `@` in the composer.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, call } from "~/lib/api/client";
import type { Suggestion } from "./slashCommands";

interface Mention {
  start: number;
  end: number;
  typed: string;
}

/** The mention that the caret is in. An `@` after a Latin letter or a digit is part of an email address. */
export function mentionAt(text: string, caret: number): Mention | undefined {
  const typed = /(?<![\w@./-])@([^\s@"]{0,200})$/.exec(text.slice(Math.max(0, caret - 210), caret))?.[1];
  if (typed === undefined) return undefined;
  const rest = /^[\w./-]*/.exec(text.slice(caret))?.[0] ?? "";
  return { start: caret - typed.length - 1, end: caret + rest.length, typed };
}

export function useFileSuggestions(
  mention: Mention | undefined,
  folder: { sessionKey: string } | { projectId?: string },
): Suggestion[] {
  const query = { ...folder, q: mention?.typed };
  const { data } = useQuery({
    queryKey: ["file-mentions", query],
    queryFn: ({ signal }) => call(api.GET("/api/files/find", { params: { query }, signal })),
    enabled: !!mention,
    placeholderData: mention && keepPreviousData,
    gcTime: 0,
  });
  const paths = mention ? (data?.paths ?? []) : [];
  return paths.map((path) => ({ text: /\s/.test(path) ? `@"${path}"` : `@${path}`, runsAtOnce: false }));
}

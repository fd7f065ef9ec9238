// Making a new version of a turn, and going to one.

import { useNavigate } from "@tanstack/react-router";
import { use } from "react";
import { reportRewind } from "~/components/domain/changes/undoReport";
import { api, call, type Schemas } from "~/lib/api/client";
import { queryClient } from "~/lib/api/queries";
import { type Turn, turnsQuery } from "./queries";
import { TranscriptContext } from "./transcriptContext";
import { rememberPlace, turnElement } from "./versionPlace";

type Changes = Pick<Schemas["NewFork"], "message" | "skills" | "model" | "backendOverride">;

interface Versions {
  show: (sessionKey: string, step?: string) => Promise<void>;
  /** With `rewinds`, what this turn and the later ones changed is taken back first. */
  redo: (changes: Changes, rewinds: boolean, headers?: Record<string, string>) => Promise<void>;
}

/** The position of the earliest turn on screen, if the versions of `turn` all have it. Otherwise 0. */
function sharedStart({ run }: Turn): number {
  const element = turnElement(run.id);
  const first = element?.parentElement?.querySelector("article");
  return first && first !== element ? Number(first.dataset.position) : 0;
}

export function useVersions(session: string, turn: Turn): Versions {
  const { at, onVersion } = use(TranscriptContext);
  const navigate = useNavigate();

  const show = async (sessionKey: string, step?: string): Promise<void> => {
    const start = sharedStart(turn);
    // The version is loaded first, as far back as this one is, so that the page is never empty.
    await queryClient.prefetchInfiniteQuery({
      ...turnsQuery(sessionKey, at),
      pages: 10,
      staleTime: 0,
      gcTime: 10_000,
      getNextPageParam: ({ nextBefore }) => (nextBefore && nextBefore > start ? { before: nextBefore } : undefined),
    });
    rememberPlace(sessionKey, turn.run.id, step);
    await (onVersion ? onVersion(sessionKey) : navigate({ to: "/chat/$sessionKey", params: { sessionKey } }));
  };

  const redo: Versions["redo"] = async (changes, rewinds, headers) => {
    const body = { ...changes, redoRunId: turn.run.id, asVersion: true };
    const request = { params: { path: { key: session } }, headers, body };
    if (!rewinds) return show((await call(api.POST("/api/sessions/{key}/fork", request))).sessionKey);
    const result = await call(api.POST("/api/sessions/{key}/rewind", request));
    await show(result.sessionKey);
    reportRewind(result);
  };

  return { show, redo };
}

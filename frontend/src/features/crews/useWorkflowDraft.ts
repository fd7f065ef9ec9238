// A workflow while it is edited: each change can be undone, and is saved after a moment's rest.

import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { useTranslation } from "react-i18next";
import { reportFailure } from "~/components/Toasts";
import { api, call, type Schemas } from "~/lib/api";
import { refresh } from "~/lib/queries";
import { crewQuery } from "./queries";

export type Graph = Schemas["Graph"];

const REST_MS = 500;
const MAX_UNDO = 200;

export interface Draft {
  graph: Graph;
  /** Changes in a row with the same `burst`, such as typing in one field, are undone together. */
  change: (graph: Graph, burst?: string) => void;
  undo: (() => void) | undefined;
  redo: (() => void) | undefined;
  isSaved: boolean;
  error: Error | null;
  save: () => void;
}

export function useWorkflowDraft(crewId: string, saved: Graph): Draft {
  const [{ t }, [unsaved, setUnsaved]] = [useTranslation(), useState<Graph>()];
  const [steps, setSteps] = useState<{ past: Graph[]; future: Graph[]; burst?: string }>({ past: [], future: [] });
  const graph = unsaved ?? saved;
  const { mutate, error } = useMutation({
    // One at a time, so that an earlier one cannot land last.
    scope: { id: `workflow ${crewId}` },
    mutationFn: async ({ tasks, edges }: Graph) => {
      await call(api.PUT("/api/crews/{id}/workflow", { params: { path: { id: crewId } }, body: { tasks, edges } }));
      await refresh(crewQuery(crewId).queryKey);
    },
    onSuccess: (_, sent) => setUnsaved((latest) => (latest === sent ? undefined : latest)),
    onError: (error) => reportFailure(t("flow.notSaved"), error),
  });
  const save = (): void => unsaved && mutate(unsaved);
  useEffect(() => {
    if (!unsaved) return;
    const [timer, warn] = [setTimeout(() => mutate(unsaved), REST_MS), (event: Event) => event.preventDefault()];
    addEventListener("beforeunload", warn);
    return () => {
      clearTimeout(timer);
      removeEventListener("beforeunload", warn);
    };
  }, [unsaved, mutate]);
  const saveOnLeaving = useEffectEvent(save);
  useEffect(() => () => saveOnLeaving(), []);

  const go = (to: Graph, next: typeof steps): void => {
    setUnsaved(to);
    setSteps(next);
  };
  const [before, after] = [steps.past.at(-1), steps.future[0]];
  return {
    graph,
    change: (next, burst) => {
      const past = burst && burst === steps.burst ? steps.past : [...steps.past, graph].slice(-MAX_UNDO);
      go(next, { past, future: [], burst });
    },
    undo: before && (() => go(before, { past: steps.past.slice(0, -1), future: [graph, ...steps.future] })),
    redo: after && (() => go(after, { past: [...steps.past, graph], future: steps.future.slice(1) })),
    isSaved: !unsaved,
    error: unsaved ? error : null,
    save,
  };
}

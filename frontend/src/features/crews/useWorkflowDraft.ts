// A workflow while it is edited: each change can be undone, and is saved after a moment's rest.

import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { useTranslation } from "react-i18next";
import { reportFailure } from "~/components/Toasts";
import { api, call, hasStatus, type Schemas } from "~/lib/api";
import { dropDraft, keepDraft, readDraft, useDraft } from "~/lib/drafts";
import { isSame } from "~/lib/json";
import { isLive, onEvent } from "~/lib/live";
import { refresh } from "~/lib/queries";
import { removalsChecked } from "~/lib/removals";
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
  /** Somebody else has saved it meanwhile. Nothing is saved until it is settled whose stays. */
  settle: ((winner: "mine" | "theirs") => void) | undefined;
  error: Error | null;
  save: () => void;
}

interface Unsaved {
  graph: Graph;
  /** What it may replace: the one that it was begun from, and those of its own that may have arrived. */
  known: Graph[];
}

interface Steps {
  past: Graph[];
  future: Graph[];
  /** They lead to this one, and are no use once somebody else has changed it. */
  present?: Graph;
  burst?: string;
}

const NO_STEPS: Steps = { past: [], future: [] };

/** Goes on until what was typed meanwhile is saved too. */
async function saveAll(crewId: string, key: string, from: string): Promise<void> {
  await removalsChecked();
  let version = from;
  for (let unsaved = readDraft<Unsaved>(key); unsaved; unsaved = readDraft<Unsaved>(key)) {
    const { graph, known } = unsaved;
    keepDraft(key, { graph, known: [...known.filter((other) => !isSame(other, graph)), graph] });
    const request = api.PUT("/api/crews/{id}/workflow", {
      params: { path: { id: crewId } },
      body: { ...graph, version },
    });
    const { workflow } = await call(request).finally(() => refresh(crewQuery(crewId).queryKey));
    const latest = readDraft<Unsaved>(key)?.graph;
    version = workflow?.version ?? "";
    if (!latest || isSame(latest, graph)) dropDraft(key);
    else keepDraft(key, { graph: latest, known: [graph] });
  }
}

export function useHasUnsavedWorkflow(crewId: string): boolean {
  return useDraft<Unsaved>(`workflow/${crewId}`) !== undefined;
}

export function useWorkflowDraft(crewId: string, workflow: Schemas["Workflow"] | null, readOnly: boolean): Draft {
  const [{ t }, key] = [useTranslation(), readOnly ? "workflow/past" : `workflow/${crewId}`];
  const unsaved = useDraft<Unsaved>(key);
  const [recorded, setSteps] = useState(NO_STEPS);
  const saved = { tasks: workflow?.tasks ?? [], edges: workflow?.edges ?? [] };
  const graph = unsaved?.graph ?? saved;
  const steps = isSame(recorded.present, graph) ? recorded : NO_STEPS;
  const { mutate, reset, error, isPending } = useMutation({
    mutationFn: () => saveAll(crewId, key, workflow?.version ?? ""),
    onError: (error) => hasStatus(error, 409) || reportFailure(t("flow.notSaved"), error),
  });
  const isOvertaken =
    !!unsaved && !isPending && ![unsaved.graph, ...unsaved.known].some((known) => isSame(known, saved));
  const isDue = !!unsaved && !isPending && !isOvertaken;
  const save = (): void => {
    if (isDue) mutate();
  };
  const saveLatest = useEffectEvent(save);
  const resting = isDue && !error ? unsaved.graph : undefined;
  useEffect(() => {
    const timer = resting && setTimeout(() => saveLatest(), REST_MS);
    return () => clearTimeout(timer);
  }, [resting]);
  useEffect(() => {
    const stops = [
      isLive.subscribe(() => isLive.get() && saveLatest()),
      onEvent(({ type }) => type === "log.redacted" && setSteps(NO_STEPS)),
    ];
    return () => {
      for (const stop of stops) stop();
      saveLatest();
    };
  }, []);

  const go = (to: Graph, next: Steps): void => {
    keepDraft(key, { graph: to, known: readDraft<Unsaved>(key)?.known ?? [saved] });
    setSteps({ ...next, present: to });
    if (error) reset();
  };
  const settle = (winner: "mine" | "theirs"): void => {
    if (winner === "mine") keepDraft(key, { graph, known: [saved] });
    else dropDraft(key);
    // The one that lost is a step back.
    setSteps({ past: [winner === "mine" ? saved : graph], future: [], present: winner === "mine" ? graph : saved });
    reset();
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
    settle: isOvertaken ? settle : undefined,
    error: unsaved && !isOvertaken ? error : null,
    save,
  };
}

// The state of the workflow editor, with undo, redo, and an automatic save after a short pause.

import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { useTranslation } from "react-i18next";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call, hasStatus, type Schemas } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { draftCleanupDone } from "~/lib/draftCleanup";
import { dropDraft, readDraft, saveDraft, useDraft } from "~/lib/drafts";
import { isDeepEqual } from "~/lib/json";
import { isConnected, onEvent } from "~/lib/live";
import { crewQuery } from "./queries";

export type Graph = Schemas["WorkflowGraph"];

const SAVE_DELAY_MS = 500;
const MAX_UNDO = 200;

export interface WorkflowDraft {
  graph: Graph;
  /** Consecutive changes with the same `undoGroup`, such as typing in one field, are undone together. */
  change: (graph: Graph, undoGroup?: string) => void;
  undo: (() => void) | undefined;
  redo: (() => void) | undefined;
  isSaved: boolean;
  /**
   * Set when someone else has saved the workflow meanwhile. Saving stops until this is called with the version to keep.
   */
  resolveConflict: ((winner: "mine" | "theirs") => void) | undefined;
  error: Error | null;
  save: () => void;
}

interface Unsaved {
  graph: Graph;
  /**
   * The saved graphs that this draft may overwrite: the one it started from, and its own saves that may have arrived.
   */
  known: Graph[];
}

interface UndoHistory {
  past: Graph[];
  future: Graph[];
  /** The graph that this history belongs to. The history is dropped if someone else changes the graph. */
  present?: Graph;
  undoGroup?: string;
}

const EMPTY_HISTORY: UndoHistory = { past: [], future: [] };

/** Saves repeatedly, until the edits made during a save are saved too. */
async function saveAll(crewId: string, key: string, from: string): Promise<void> {
  await draftCleanupDone();
  let version = from;
  for (let unsaved = readDraft<Unsaved>(key); unsaved; unsaved = readDraft<Unsaved>(key)) {
    const { graph, known } = unsaved;
    saveDraft(key, { graph, known: [...known.filter((other) => !isDeepEqual(other, graph)), graph] });
    const request = api.PUT("/api/crews/{id}/workflow", {
      params: { path: { id: crewId } },
      body: { ...graph, version },
    });
    const { workflow } = await call(request).finally(() => refresh(crewQuery(crewId).queryKey));
    const latest = readDraft<Unsaved>(key)?.graph;
    version = workflow?.version ?? "";
    if (!latest || isDeepEqual(latest, graph)) dropDraft(key);
    else saveDraft(key, { graph: latest, known: [graph] });
  }
}

export function useHasUnsavedWorkflow(crewId: string): boolean {
  return useDraft<Unsaved>(`workflow/${crewId}`) !== undefined;
}

export function useWorkflowDraft(
  crewId: string,
  workflow: Schemas["Workflow"] | null,
  readOnly: boolean,
): WorkflowDraft {
  const { t } = useTranslation();
  const key = readOnly ? "workflow/past" : `workflow/${crewId}`;
  const unsaved = useDraft<Unsaved>(key);
  const [recorded, setHistory] = useState(EMPTY_HISTORY);
  const saved = { tasks: workflow?.tasks ?? [], edges: workflow?.edges ?? [] };
  const graph = unsaved?.graph ?? saved;
  const history = isDeepEqual(recorded.present, graph) ? recorded : EMPTY_HISTORY;

  const { mutate, reset, error, isPending } = useMutation({
    mutationFn: () => saveAll(crewId, key, workflow?.version ?? ""),
    onError: (error) => {
      if (!hasStatus(error, 409)) reportFailure(t("flow.notSaved"), error);
    },
  });

  const hasConflict =
    !!unsaved && !isPending && ![unsaved.graph, ...unsaved.known].some((known) => isDeepEqual(known, saved));
  const needsSave = !!unsaved && !isPending && !hasConflict;

  const save = (): void => {
    if (needsSave) mutate();
  };

  const saveLatest = useEffectEvent(save);
  const graphToSave = needsSave && !error ? unsaved.graph : undefined;

  useEffect(() => {
    const timer = graphToSave && setTimeout(() => saveLatest(), SAVE_DELAY_MS);
    return () => clearTimeout(timer);
  }, [graphToSave]);

  useEffect(() => {
    const unsubscribers = [
      isConnected.subscribe(() => {
        if (isConnected.get()) saveLatest();
      }),
      onEvent(({ type }) => {
        if (type === "log.redacted") setHistory(EMPTY_HISTORY);
      }),
    ];
    return () => {
      for (const unsubscribe of unsubscribers) unsubscribe();
      saveLatest();
    };
  }, []);

  const applyGraph = (to: Graph, next: UndoHistory): void => {
    saveDraft(key, { graph: to, known: readDraft<Unsaved>(key)?.known ?? [saved] });
    setHistory({ ...next, present: to });
    if (error) reset();
  };

  const resolveConflict = (winner: "mine" | "theirs"): void => {
    if (winner === "mine") saveDraft(key, { graph, known: [saved] });
    else dropDraft(key);
    // Undo brings back the version that was not chosen.
    const rejected = winner === "mine" ? saved : graph;
    const chosen = winner === "mine" ? graph : saved;
    setHistory({ past: [rejected], future: [], present: chosen });
    reset();
  };

  const before = history.past.at(-1);
  const after = history.future[0];

  return {
    graph,
    change: (next, undoGroup) => {
      const past =
        undoGroup && undoGroup === history.undoGroup ? history.past : [...history.past, graph].slice(-MAX_UNDO);
      applyGraph(next, { past, future: [], undoGroup });
    },
    undo: before && (() => applyGraph(before, { past: history.past.slice(0, -1), future: [graph, ...history.future] })),
    redo: after && (() => applyGraph(after, { past: [...history.past, graph], future: history.future.slice(1) })),
    isSaved: !unsaved,
    resolveConflict: hasConflict ? resolveConflict : undefined,
    error: unsaved && !hasConflict ? error : null,
    save,
  };
}

// A trigger as its form holds it. "A card enters a column" is a source of its own there, and events with a filter on the
// server.

import type { Schemas } from "~/lib/api/client";
import type { Trigger } from "./queries";

export const COLUMNS = ["backlog", "todo", "in_progress", "review", "done"] as const;
const CARD_EVENTS = ["task.created", "task.moved"];
const COLUMN_PATH = "enteredColumn";

/** Its parts depend on each other, so they are edited and saved together. */
export interface Listening {
  source: Schemas["TriggerSource"] | "column";
  column: (typeof COLUMNS)[number];
  eventTypes: string[];
  folder: string;
  filters: Schemas["PayloadFilter"][];
}

export type TriggerValues = Pick<Trigger, "name" | "prompt" | "starts" | "mode" | "strategy"> &
  Record<"projectId" | "agentId" | "backendOverride" | "model" | "crewId" | "perMinute", string> & {
    listening: Listening;
  };

export function listeningOf(trigger?: Trigger): Listening {
  const { source = "request", eventTypes = [], folder = "", filters = [] } = trigger ?? {};
  const [first, ...others] = filters;
  const isOfCards = eventTypes.join() === CARD_EVENTS.join() && first?.path === COLUMN_PATH && first.test === "equals";
  const column = COLUMNS.find((name) => isOfCards && name === first?.value);
  if (column) return { source: "column", column, eventTypes: [], folder, filters: others };
  return { source, column: "review", eventTypes, folder, filters };
}

export function valuesOf(trigger?: Trigger): TriggerValues {
  return {
    name: trigger?.name ?? "",
    prompt: trigger?.prompt ?? "",
    listening: listeningOf(trigger),
    starts: trigger?.starts ?? "turn",
    mode: trigger?.mode ?? "plan",
    strategy: trigger?.strategy ?? "parallel",
    projectId: trigger?.projectId ?? "",
    agentId: trigger?.agentId ?? "",
    backendOverride: trigger?.backendOverride ?? "",
    model: trigger?.model ?? "",
    crewId: trigger?.crewId ?? "",
    perMinute: String(trigger?.perMinute ?? 30),
  };
}

function listeningFields({ source, column, eventTypes, folder, filters }: Listening): Schemas["TriggerFields"] {
  if (source !== "column") return { source, eventTypes, folder, filters };
  return { source: "event", eventTypes: CARD_EVENTS, filters: [{ path: COLUMN_PATH, value: column }, ...filters] };
}

export function fieldsOf({ listening, perMinute, ...rest }: Partial<TriggerValues>): Schemas["TriggerFields"] {
  return {
    ...rest,
    ...(listening && listeningFields(listening)),
    perMinute: perMinute === undefined ? undefined : Number(perMinute),
  };
}

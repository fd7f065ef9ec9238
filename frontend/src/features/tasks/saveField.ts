// Saves a card one field at a time. A change elsewhere stops a save only if it is to the same field.

import i18next from "i18next";
import { ApiError, api, call } from "~/lib/api/client";
import { queryClient } from "~/lib/api/queries";
import { type CardValues, fieldsOf, valuesOf } from "./cardValues";
import { boardQuery, type Task } from "./queries";

const STALE = "stale_version";
const MAX_TRIES = 3;

/** The last save of each card that is still under way. */
const saving = new Map<string, Promise<void>>();

export const fieldDraftKey = (id: string, field: keyof CardValues): string => `task/${id}/${field}`;

/** Await it before acting on a card, so that the action sees what was just typed. It rejects if that was not saved. */
export async function editsSaved(id: string): Promise<void> {
  await saving.get(id);
}

async function patch(
  seen: Task,
  field: keyof CardValues,
  value: unknown,
  headers: Record<string, string>,
): Promise<Task> {
  const params = { path: { id: seen.id } };
  for (let tries = 1; ; tries += 1) {
    const { task } = await call(api.GET("/api/tasks/{id}", { params }));
    const current = valuesOf(task)[field];
    if (current === value) return task;
    if (current !== valuesOf(seen)[field]) throw new ApiError(i18next.t("forms.stale"), 409, STALE);
    try {
      const body = { ...fieldsOf({ [field]: value }), version: task.version };
      return (await call(api.PATCH("/api/tasks/{id}", { params, headers, body }))).task;
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== STALE || tries === MAX_TRIES) throw error;
    }
  }
}

/** `seen` is the card as it was on screen. */
export function saveField(
  seen: Task,
  field: keyof CardValues,
  value: unknown,
  headers: Record<string, string>,
): Promise<void> {
  const { id } = seen;
  const save = async (): Promise<void> => {
    const saved = await patch(seen, field, value, headers);
    // Without this the field would show its old value until the event arrives.
    queryClient.setQueryData(boardQuery().queryKey, (board) =>
      board?.map((task) => (task.id === id && task.updatedAt <= saved.updatedAt ? saved : task)),
    );
  };
  const done: Promise<void> = editsSaved(id)
    .then(save, save)
    .finally(() => {
      if (saving.get(id) === done) saving.delete(id);
    });
  saving.set(id, done);
  return done;
}

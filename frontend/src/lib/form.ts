// The form hook. Edits are kept as a draft until they are saved or discarded. A save sends the changed fields, the
// version on screen, and an idempotency key that is reused until the save succeeds.

import { useMutation } from "@tanstack/react-query";
import i18next from "i18next";
import { type ChangeEvent, useRef, useState } from "react";
import { ApiError, hasStatus } from "~/lib/api/client";
import { IDEMPOTENCY_HEADER, isOutcomeUnknown, newIdempotencyKey } from "~/lib/api/idempotency";
import { refreshActiveQueries } from "~/lib/api/queries";
import { draftCleanupDone } from "./draftCleanup";
import { type DraftOptions, dropDraft, readDraft, saveDraft, useDraft } from "./drafts";
import { changesIn, conflictsIn, type Edits, withEdit } from "./formEdits";
import { isDeepEqual } from "./json";

interface FormContent<V> {
  values: V;
  /** The changed fields, or all fields when creating an item. */
  changes: Partial<V>;
  version?: string;
}

export interface SaveRequest<V> extends FormContent<V> {
  /** Send these with the request. They hold the idempotency key. */
  headers: Record<string, string>;
}

interface Options<V, R> extends Omit<DraftOptions, "files"> {
  /** The draft's key, unique to this form, such as `task/7` or `task/new`. */
  draft: string;
  /**
   * The saved values. Take them from a live query, so that other people's changes show. For a new item, its initial
   * values.
   */
  saved: V;
  /** Undefined when creating an item. */
  version?: string;
  save: (attempt: SaveRequest<V>) => Promise<R>;
  /** The item has been deleted elsewhere. `saved` holds its last known values. */
  isGone?: boolean;
  /** Used instead of `save` once the item has been deleted. */
  saveAsNew?: (attempt: SaveRequest<V>) => Promise<R>;
  /** Updates an item that an earlier request created although its reply was lost. */
  amend?: (created: R, attempt: SaveRequest<V>, earlier: V) => Promise<R>;
  /** `result` is undefined if nothing had changed. */
  onSaved?: (result: R | undefined) => void;
  /** The label of a field in a conflict, and the text to show for a value that is not plain text. */
  describe?: (field: keyof V) => { label: string; text?: string };
}

interface FormDraft<V> {
  edits: Edits<V>;
  key?: string;
  /** Requests sent with that key that got no reply, and so may have been saved. */
  unanswered?: FormContent<V>[];
}

export interface Conflict {
  field: string;
  label: string;
  theirs: string;
  resolve: (winner: "mine" | "theirs") => void;
}

/** The part of a form that shared components need, whatever its fields are. */
export interface FormState {
  isChanged: boolean;
  /** The form opened with a draft from an earlier visit. */
  isRestored: boolean;
  /** The item has been deleted elsewhere, so saving creates a new one. */
  isGone: boolean;
  conflicts: Conflict[];
  busy: boolean;
  error: Error | null;
  /** `then` runs in place of `onSaved`. */
  submit: (then?: () => void) => void;
  discard: () => void;
}

type TextFields<V> = { [Field in keyof V]: V[Field] extends string ? Field : never }[keyof V];

export interface Form<V> extends FormState {
  values: V;
  set: (part: Partial<V>) => void;
  /** The props of a field's control. */
  bind: (field: TextFields<V>) => { value: string; onChange: (event: ChangeEvent<{ value: string }>) => void };
}

const MAX_UNANSWERED = 5;

function differences<V extends object>(now: V, before: V): Partial<V> {
  return changesIn(withEdit({}, before, now), before);
}

export function useForm<V extends object, R>(givenOptions: Options<V, R>): Form<V> {
  const saveAsNew = givenOptions.isGone ? givenOptions.saveAsNew : undefined;
  const options = saveAsNew ? { ...givenOptions, version: undefined, save: saveAsNew } : givenOptions;
  const { draft: draftKey, saved, version, about, isSecret, describe } = options;
  const draft = useDraft<FormDraft<V>>(draftKey);
  const latest = useRef(options);
  const isSending = useRef(false);
  latest.current = options;
  const currentDraft = (): FormDraft<V> => readDraft<FormDraft<V>>(draftKey) ?? { edits: {} };
  // If the unanswered request is from an earlier visit, the user may now be describing a different item. The item that
  // it created must then not be amended.
  const isFromEarlierVisit = useRef(!!draft?.unanswered?.length);

  const updateDraft = (part: Partial<FormDraft<V>>): void => {
    const next = { ...currentDraft(), ...part };
    if (Object.keys(next.edits).length > 0 || next.unanswered?.length) saveDraft(draftKey, next, { about, isSecret });
    else dropDraft(draftKey);
  };

  const conflictingFields = ({ edits, unanswered = [] }: FormDraft<V>, now: V): (keyof V)[] => {
    if (version === undefined) return [];
    const maybeSaved = unanswered.map(({ values }) => values);
    return conflictsIn(edits, now, maybeSaved);
  };

  const send = async (content: FormContent<V>, request: (attempt: SaveRequest<V>) => Promise<R>): Promise<R> => {
    const { key = newIdempotencyKey(), unanswered = [] } = currentDraft();
    const others = unanswered.filter((earlier) => !isDeepEqual(earlier, content)).slice(-MAX_UNANSWERED);
    updateDraft({ key, unanswered: [...others, content] });
    return request({ ...content, headers: { [IDEMPOTENCY_HEADER]: key } }).catch((error: Error) => {
      const isRefused = error instanceof ApiError && !isOutcomeUnknown(error.status);
      if (isRefused) {
        // A refused request saved nothing, so it leaves the list, unless it took the place of an earlier one.
        const replacedEarlier = others.length < unanswered.length;
        updateDraft({ unanswered: currentDraft().unanswered?.slice(0, replacedEarlier ? undefined : -1) });
      }
      throw error;
    });
  };

  /** Handles a 422, which means that an earlier request with the same key and a different body did reach the server. */
  const recoverFromReusedKey = async (content: FormContent<V>): Promise<R> => {
    const { save, amend } = latest.current;
    const { key = "", unanswered = [] } = currentDraft();
    const canAmend = amend && version === undefined && !isFromEarlierVisit.current;
    for (const earlier of canAmend ? unanswered : []) {
      const created = await save({ ...earlier, headers: { [IDEMPOTENCY_HEADER]: key } }).catch((error: Error) =>
        hasStatus(error, 422) ? undefined : Promise.reject(error),
      );
      const changes = differences(content.values, earlier.values);
      if (created && amend) {
        return amend(
          created,
          { values: content.values, changes, headers: { [IDEMPOTENCY_HEADER]: newIdempotencyKey() } },
          earlier.values,
        );
      }
    }
    if (version === undefined) {
      updateDraft({ key: undefined, unanswered: [] });
      isFromEarlierVisit.current = false;
      throw new Error(i18next.t("forms.arrived"));
    }
    updateDraft({ key: newIdempotencyKey() });
    return send(content, save);
  };

  const saveNow = async (): Promise<R | undefined> => {
    await draftCleanupDone();
    const { saved, version, save } = latest.current;
    const draft = currentDraft();
    if (conflictingFields(draft, saved).length > 0) throw new Error(i18next.t("forms.settleFirst"));
    const changes = changesIn(draft.edits, saved);
    if (version !== undefined && Object.keys(changes).length === 0) return undefined;
    const values = { ...saved, ...changes };
    const content = { values, changes: version === undefined ? values : changes, version };
    return send(content, save)
      .catch((error: Error) => (hasStatus(error, 422) ? recoverFromReusedKey(content) : Promise.reject(error)))
      .catch(async (error: Error) => {
        if (hasStatus(error, 404)) await refreshActiveQueries();
        if (!(error instanceof ApiError) || error.code !== "stale_version") throw error;
        await refreshActiveQueries();
        throw new Error(i18next.t("forms.stale"));
      });
  };

  const { mutate, reset, isPending, error } = useMutation({
    mutationFn: async (then?: () => void) => {
      const result = await saveNow().finally(() => {
        isSending.current = false;
      });
      dropDraft(draftKey);
      const onSaved = then ?? latest.current.onSaved;
      onSaved?.(result);
    },
    gcTime: 0,
  });

  const changes = changesIn(draft?.edits ?? {}, saved);
  const values = { ...saved, ...changes };
  const isChanged = Object.keys(changes).length > 0;
  const [isRestored, setRestored] = useState(isChanged);

  const set = (part: Partial<V>): void => {
    // Edits are ignored during a save, because the save deletes the draft when it succeeds.
    if (!isSending.current) updateDraft({ edits: withEdit(currentDraft().edits, saved, part) });
  };

  const conflictFor = (field: keyof V): Conflict => {
    const { label = String(field), text = String(saved[field]) } = describe?.(field) ?? {};
    const resolve = (winner: "mine" | "theirs"): void => {
      const { [field]: mine, ...rest } = currentDraft().edits;
      const chosen = winner === "mine" ? { [field]: mine?.to } : {};
      updateDraft({ edits: withEdit(rest as Edits<V>, saved, chosen as Partial<V>) });
      reset();
    };
    return { field: String(field), label, theirs: text, resolve };
  };

  return {
    values,
    set,
    bind: (field) => ({
      value: String(values[field]),
      onChange: ({ target }) => set({ [field]: target.value } as Partial<V>),
    }),
    isChanged,
    isRestored: isRestored && isChanged,
    isGone: !!saveAsNew,
    conflicts: draft && !isPending ? conflictingFields(draft, saved).map(conflictFor) : [],
    busy: isPending,
    error: saveAsNew && hasStatus(error, 404) ? null : error,
    submit: (then) => {
      if (isSending.current) return;
      isSending.current = true;
      mutate(then);
    },
    discard: () => {
      dropDraft(draftKey);
      setRestored(false);
      reset();
    },
  };
}

/** The unsaved changes in a form's draft. */
export function draftedChanges<V>(draft: string, saved: V): Partial<V> {
  return changesIn(readDraft<FormDraft<V>>(draft)?.edits ?? {}, saved);
}

/** A form that keeps a draft and saves nothing, for a dialog that leads to another. The caller must drop the draft. */
export function useDraftFields<V extends object>(draft: string, saved: V): Form<V> {
  return useForm({ draft, saved, save: async () => undefined });
}

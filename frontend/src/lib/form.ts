// A form that loses nothing. What is typed is a draft until it is saved or given up. A save sends what has changed,
// with the version that is on screen and a key that lasts until the save has succeeded.

import { useMutation } from "@tanstack/react-query";
import i18next from "i18next";
import { type ChangeEvent, useRef, useState } from "react";
import { ApiError, hasStatus } from "./api";
import { dropDraft, type Keeping, keepDraft, readDraft, useDraft } from "./drafts";
import { changesIn, clashesIn, type Edits, withEdit } from "./edits";
import { isSame } from "./json";
import { refreshShown } from "./queries";
import { removalsChecked } from "./removals";
import { isUnanswered, KEY_HEADER, newKey } from "./repeats";

interface Content<V> {
  values: V;
  /** Of a new thing, all of its values. */
  changes: Partial<V>;
  version?: string;
}

export interface Attempt<V> extends Content<V> {
  /** For the request. */
  headers: Record<string, string>;
}

interface Options<V, R> extends Omit<Keeping, "files"> {
  /** Tells it from every other form, such as `task/7` or `task/new`. */
  draft: string;
  /** From a live query, so that other people's changes show. For a new thing, what it starts as. */
  saved: V;
  /** None for a new thing. */
  version?: string;
  save: (attempt: Attempt<V>) => Promise<R>;
  /** What it edits has been deleted elsewhere. `saved` is how that was last seen. */
  isGone?: boolean;
  /** Stands in for `save` once it is gone. */
  saveAsNew?: (attempt: Attempt<V>) => Promise<R>;
  /** Changes a new thing that an earlier try has made, though its answer was lost. */
  amend?: (made: R, attempt: Attempt<V>, earlier: V) => Promise<R>;
  /** There is no result if nothing had changed. */
  onSaved?: (result: R | undefined) => void;
  /** How a clash names a field, and shows a value that is not plain text. */
  describe?: (field: keyof V) => { label: string; text?: string };
}

interface Draft<V> {
  edits: Edits<V>;
  key?: string;
  /** The tries with that key that may have arrived. */
  unanswered?: Content<V>[];
}

export interface Clash {
  field: string;
  label: string;
  theirs: string;
  settle: (winner: "mine" | "theirs") => void;
}

/** What the shared parts need of a form, whatever its fields. */
export interface FormState {
  isChanged: boolean;
  /** It opened with what was typed earlier. */
  isRestored: boolean;
  /** What it edits has been deleted elsewhere, so a save makes a new one. */
  isGone: boolean;
  clashes: Clash[];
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

export function useForm<V extends object, R>(given: Options<V, R>): Form<V> {
  const saveAsNew = given.isGone ? given.saveAsNew : undefined;
  const options = saveAsNew ? { ...given, version: undefined, save: saveAsNew } : given;
  const { draft: name, saved, version, about, isSecret, describe } = options;
  const [draft, latest, isSending] = [useDraft<Draft<V>>(name), useRef(options), useRef(false)];
  latest.current = options;
  const read = (): Draft<V> => readDraft<Draft<V>>(name) ?? { edits: {} };
  // After an earlier visit's try, what is typed now may be meant for another thing, and must not change that one.
  const isEarlierTry = useRef(!!draft?.unanswered?.length);
  const keep = (part: Partial<Draft<V>>): void => {
    const next = { ...read(), ...part };
    if (Object.keys(next.edits).length > 0 || next.unanswered?.length) keepDraft(name, next, { about, isSecret });
    else dropDraft(name);
  };
  const clashing = ({ edits, unanswered = [] }: Draft<V>, now: V): (keyof V)[] =>
    version === undefined
      ? []
      : clashesIn(
          edits,
          now,
          unanswered.map(({ values }) => values),
        );

  const send = async (content: Content<V>, how: (attempt: Attempt<V>) => Promise<R>): Promise<R> => {
    const { key = newKey(), unanswered = [] } = read();
    const others = unanswered.filter((earlier) => !isSame(earlier, content)).slice(-MAX_UNANSWERED);
    keep({ key, unanswered: [...others, content] });
    return how({ ...content, headers: { [KEY_HEADER]: key } }).catch((error: Error) => {
      const isRefused = error instanceof ApiError && !isUnanswered(error.status);
      if (isRefused)
        keep({ unanswered: read().unanswered?.slice(0, others.length < unanswered.length ? undefined : -1) });
      throw error;
    });
  };
  /** The key has been used, so one of the earlier tries did arrive, and it was not the same as this one. */
  const sendAfterEarlier = async (content: Content<V>): Promise<R> => {
    const [{ save, amend }, { key = "", unanswered = [] }] = [latest.current, read()];
    for (const earlier of amend && version === undefined && !isEarlierTry.current ? unanswered : []) {
      const made = await save({ ...earlier, headers: { [KEY_HEADER]: key } }).catch((error: Error) =>
        hasStatus(error, 422) ? undefined : Promise.reject(error),
      );
      const changes = differences(content.values, earlier.values);
      if (made && amend)
        return amend(made, { values: content.values, changes, headers: { [KEY_HEADER]: newKey() } }, earlier.values);
    }
    if (version === undefined) {
      keep({ key: undefined, unanswered: [] });
      isEarlierTry.current = false;
      throw new Error(i18next.t("forms.arrived"));
    }
    keep({ key: newKey() });
    return send(content, save);
  };
  const saveNow = async (): Promise<R | undefined> => {
    await removalsChecked();
    const [{ saved, version, save }, draft] = [latest.current, read()];
    if (clashing(draft, saved).length > 0) throw new Error(i18next.t("forms.settleFirst"));
    const changes = changesIn(draft.edits, saved);
    if (version !== undefined && Object.keys(changes).length === 0) return undefined;
    const values = { ...saved, ...changes };
    const content = { values, changes: version === undefined ? values : changes, version };
    return send(content, save)
      .catch((error: Error) => (hasStatus(error, 422) ? sendAfterEarlier(content) : Promise.reject(error)))
      .catch(async (error: Error) => {
        if (hasStatus(error, 404)) await refreshShown();
        if (!(error instanceof ApiError) || error.code !== "stale_version") throw error;
        await refreshShown();
        throw new Error(i18next.t("forms.stale"));
      });
  };
  const { mutate, reset, isPending, error } = useMutation({
    mutationFn: async (then?: () => void) => {
      const result = await saveNow().finally(() => {
        isSending.current = false;
      });
      dropDraft(name);
      (then ?? latest.current.onSaved)?.(result);
    },
    gcTime: 0,
  });

  const changes = changesIn(draft?.edits ?? {}, saved);
  const [values, isChanged] = [{ ...saved, ...changes }, Object.keys(changes).length > 0];
  const [isRestored, setRestored] = useState(isChanged);
  const set = (part: Partial<V>): void => {
    // The save that is under way would drop it, so the field does not take it.
    if (!isSending.current) keep({ edits: withEdit(read().edits, saved, part) });
  };
  const clash = (field: keyof V): Clash => {
    const { label = String(field), text = String(saved[field]) } = describe?.(field) ?? {};
    const settle = (winner: "mine" | "theirs"): void => {
      const { [field]: mine, ...rest } = read().edits;
      keep({
        edits: withEdit(rest as Edits<V>, saved, (winner === "mine" ? { [field]: mine?.to } : {}) as Partial<V>),
      });
      reset();
    };
    return { field: String(field), label, theirs: text, settle };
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
    clashes: draft && !isPending ? clashing(draft, saved).map(clash) : [],
    busy: isPending,
    error: saveAsNew && hasStatus(error, 404) ? null : error,
    submit: (then) => {
      if (isSending.current) return;
      isSending.current = true;
      mutate(then);
    },
    discard: () => {
      dropDraft(name);
      setRestored(false);
      reset();
    },
  };
}

/** For a dialog that only leads on to another. Its draft stays until somebody drops it. */
export function useDraftFields<V extends object>(draft: string, saved: V): Form<V> {
  return useForm({ draft, saved, save: async () => undefined });
}

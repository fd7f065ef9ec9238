// Messages on their way to the server, sent in order. Each keeps one idempotency key, so trying
// again after a lost answer cannot start a second turn. Each is a draft until the server has it.

import i18next from "i18next";
import { ApiError, address, api, call, type Schemas } from "~/lib/api";
import { allDraftFiles, draftFiles, draftKeys, dropDraft, keepDraft, readDraft } from "~/lib/drafts";
import { asDataUrl, scaled } from "~/lib/images";
import { isLive } from "~/lib/live";
import { queryClient, refresh } from "~/lib/queries";
import { cleanings, removalsChecked } from "~/lib/removals";
import { isUnanswered, newKey } from "~/lib/repeats";
import { createStore } from "~/lib/store";
import { BLANK, type Draft, getDraft, putBack, setDraft } from "./drafts";
import { NEW, type Turn, turnsQuery } from "./queries";

export interface Choice {
  backendOverride?: string;
  workspace?: string;
  mode?: string;
  model?: string;
  agentId?: string;
}

const MAX_SIDE = 1920;
const MAX_PICTURE_BYTES = 1_000_000;

export interface Outgoing extends Draft {
  id: string;
  session: string;
  /** For the session that it starts. */
  choice?: Choice;
  /** Set once the server has it. */
  runId?: string;
  error?: string;
  /** It failed for want of a server, and goes by itself when that is back. */
  isWaiting?: boolean;
}

type Stored = Pick<Outgoing, "text" | "session" | "choice">;

const STORED = "outbox/";

export const outbox = createStore<Outgoing[]>([]);
/** The session that a new conversation has become. */
export const begun = createStore<string | undefined>(undefined);

let sending = Promise.resolve();

function update(change: (message: Outgoing) => Outgoing | []): void {
  outbox.set(outbox.get().flatMap(change));
}

function store({ id, text, files, session, choice }: Outgoing): void {
  keepDraft(STORED + id, { text, session, choice } satisfies Stored, { about: session, files });
}

function remove(id: string): void {
  dropDraft(STORED + id);
  update((message) => (message.id === id ? [] : message));
}

export function send(session: string, draft: Draft, choice?: Choice): void {
  // The time keeps the stored ones in order.
  const message = { ...draft, id: `${Date.now()}-${newKey()}`, session, choice };
  store(message);
  outbox.set([...outbox.get(), message]);
  retry(message.id);
}

export function retry(id: string): void {
  update((message) => (message.id === id ? { ...message, error: undefined, isWaiting: false } : message));
  const fail = (error: Error): void => {
    const isWaiting = error instanceof ApiError && isUnanswered(error.status);
    update((message) => (message.id === id ? { ...message, error: error.message, isWaiting } : message));
  };
  sending = sending.then(() => deliver(id)).catch(fail);
}

export function takeBack(message: Outgoing): void {
  putBack(message.session, message);
  remove(message.id);
}

/** A turn's prompt, to be sent or edited again. */
export async function draftOf({ run, text, attachments }: Turn): Promise<Draft> {
  const download = async ({ name, contentType }: Schemas["Attachment"], index: number): Promise<File> => {
    const params = { path: { id: run.id, index } };
    const blob = await call(api.GET("/api/runs/{id}/attachments/{index}", { params, parseAs: "blob" }));
    return new File([blob], name, { type: contentType });
  };
  return { text, files: await Promise.all(attachments.map(download)) };
}

export function attachmentAddress(runId: string, index: number): string {
  return address(`api/runs/${runId}/attachments/${index}`);
}

async function deliver(id: string): Promise<void> {
  await removalsChecked();
  const message = outbox.get().find((waiting) => waiting.id === id);
  if (!message || message.runId) return;
  const body = {
    sessionKey: message.session,
    message: message.text,
    ...message.choice,
    attachments: await Promise.all(message.files.map(encode)),
  };
  const { sessionKey, runId } = await call(
    api.POST("/api/sessions/send", { body, params: { header: { "Idempotency-Key": id } } }),
  );
  update((waiting) => (waiting.id === id ? { ...waiting, runId } : waiting));
  dropDraft(STORED + id);

  if (message.session === NEW) {
    await queryClient.prefetchInfiniteQuery(turnsQuery(sessionKey));
    // Whatever was written meanwhile belongs to the same conversation. One that has failed must
    // keep its request as it was, or its key would not match.
    update((waiting) =>
      waiting.session === NEW && !waiting.error ? { ...waiting, session: sessionKey, choice: undefined } : waiting,
    );
    for (const waiting of outbox.get()) if (!waiting.runId) store(waiting);
    setDraft(sessionKey, getDraft(NEW));
    setDraft(NEW, BLANK);
    begun.set(sessionKey);
  }
  void refresh(turnsQuery(sessionKey).queryKey).then(() => remove(id));
}

/** A picture that the browser cannot read goes as it is. */
async function encode(file: File): Promise<Schemas["NewAttachment"]> {
  const isPhoto = file.type.startsWith("image/") && file.type !== "image/svg+xml";
  const sent = isPhoto ? await scaled(file, MAX_SIDE, MAX_PICTURE_BYTES).catch(() => file) : file;
  const isRenamed = sent.type !== file.type;
  return { name: isRenamed ? file.name.replace(/(\.\w+)?$/, ".jpg") : file.name, dataUrl: await asDataUrl(sent) };
}

/** Those that an earlier visit left unsent. They may be old, so they wait to be told. */
async function restore(): Promise<void> {
  await removalsChecked();
  for (const key of draftKeys(STORED)) {
    const [id, files, stored] = [key.slice(STORED.length), await allDraftFiles(key), readDraft<Stored>(key)];
    if (stored && outbox.get().every((message) => message.id !== id))
      outbox.set([...outbox.get(), { ...stored, id, files, error: i18next.t("chat.leftUnsent") }]);
  }
}

void restore();

isLive.subscribe(() => {
  for (const { id, isWaiting } of outbox.get()) if (isWaiting && isLive.get()) retry(id);
});

cleanings.subscribe(() =>
  update((message) => {
    if (message.runId) return message;
    const stored = readDraft<Stored>(STORED + message.id);
    return stored ? { ...message, text: stored.text, files: draftFiles(STORED + message.id) } : [];
  }),
);

addEventListener("beforeunload", (leaving) => {
  if (outbox.get().some(({ runId, error, isWaiting }) => !runId && (!error || isWaiting))) leaving.preventDefault();
});

// The queue of outgoing messages, which are sent in order. Each keeps one idempotency key, so a retry after a lost
// reply cannot start a second turn. Each is stored as a draft until the server has it.

import i18next from "i18next";
import { ApiError, api, call } from "~/lib/api/client";
import { isOutcomeUnknown, newIdempotencyKey } from "~/lib/api/idempotency";
import { queryClient, refresh } from "~/lib/api/queries";
import { draftCleanupCount, draftCleanupDone } from "~/lib/draftCleanup";
import { draftFiles, draftKeys, dropDraft, loadDraftFiles, readDraft, saveDraft } from "~/lib/drafts";
import { isConnected } from "~/lib/live";
import { createStore } from "~/lib/store";
import { encodeAttachment } from "./attachments";
import { EMPTY_DRAFT, getMessageDraft, type MessageDraft, returnToComposer, setMessageDraft } from "./drafts";
import { NEW_SESSION, turnsQuery } from "./queries";
import { skillsAskedFor } from "./skills";

export interface SessionSettings {
  backendOverride?: string;
  workspace?: string;
  /** Empty for the default. */
  mode?: string;
  agentMode?: string;
  model?: string;
  agentId?: string;
  roomAgentIds?: string[];
  projectId?: string;
  worktree?: boolean;
}

export interface OutgoingMessage extends MessageDraft {
  id: string;
  session: string;
  /** Settings for the new session that this message creates, or the mode that it changes its session to. */
  // The field keeps this name because stored drafts have it.
  choice?: SessionSettings;
  /** The backend whose skills a leading `/name` can ask for. */
  backend?: string;
  /** It goes to the running turn, in place of waiting for a turn of its own. */
  isSteer?: boolean;
  /** Set once the server has it. */
  runId?: string;
  error?: string;
  /** The server was unreachable. The message is sent again when the connection returns. */
  isWaiting?: boolean;
}

type StoredMessage = Pick<OutgoingMessage, "text" | "session" | "choice" | "backend" | "isSteer">;

const DRAFT_PREFIX = "outbox/";

export const outbox = createStore<OutgoingMessage[]>([]);
/** The key of the session that the server created for a new conversation. */
export const createdSessionKey = createStore<string | undefined>(undefined);

let sending = Promise.resolve();

function update(change: (message: OutgoingMessage) => OutgoingMessage | []): void {
  outbox.set(outbox.get().flatMap(change));
}

function saveAsDraft({ id, text, files, session, choice, backend, isSteer }: OutgoingMessage): void {
  saveDraft(DRAFT_PREFIX + id, { text, session, choice, backend, isSteer } satisfies StoredMessage, {
    about: session,
    files,
  });
}

function remove(id: string): void {
  dropDraft(DRAFT_PREFIX + id);
  update((message) => (message.id === id ? [] : message));
}

function enqueue(content: Omit<OutgoingMessage, "id">): void {
  // The id starts with the time, so that stored messages sort in the order they were sent.
  const message = { ...content, id: `${Date.now()}-${newIdempotencyKey()}` };
  saveAsDraft(message);
  outbox.set([...outbox.get(), message]);
  retry(message.id);
}

export function send(session: string, draft: MessageDraft & { backend?: string }, choice?: SessionSettings): void {
  enqueue({ ...draft, session, choice });
}

/** If no turn is running by the time it arrives, it begins one. */
export function steer(session: string, text: string): void {
  enqueue({ text, files: [], session, isSteer: true });
}

export function retry(id: string): void {
  update((message) => (message.id === id ? { ...message, error: undefined, isWaiting: false } : message));
  const fail = (error: Error): void => {
    const isWaiting = error instanceof ApiError && isOutcomeUnknown(error.status);
    update((message) => (message.id === id ? { ...message, error: error.message, isWaiting } : message));
  };
  sending = sending.then(() => deliver(id)).catch(fail);
}

export function moveToComposer(message: OutgoingMessage): void {
  returnToComposer(message.session, message);
  remove(message.id);
}

async function post({
  id,
  session,
  text,
  files,
  choice,
  backend,
  isSteer,
}: OutgoingMessage): Promise<{ sessionKey: string; runId: string }> {
  const header = { "Idempotency-Key": id };
  if (isSteer) {
    const params = { path: { key: session }, header };
    const { runId } = await call(api.POST("/api/sessions/{key}/steer", { params, body: { message: text } }));
    return { sessionKey: session, runId };
  }
  const attachments = await Promise.all(files.map(encodeAttachment));
  const skills = backend ? await skillsAskedFor(text, backend) : undefined;
  const body = { sessionKey: session, message: text, ...choice, attachments, skills };
  return call(api.POST("/api/sessions/send", { body, params: { header } }));
}

async function deliver(id: string): Promise<void> {
  await draftCleanupDone();
  const message = outbox.get().find((queued) => queued.id === id);
  if (!message || message.runId) return;

  const { sessionKey, runId } = await post(message);
  update((queued) => (queued.id === id ? { ...queued, runId } : queued));
  dropDraft(DRAFT_PREFIX + id);

  if (message.session === NEW_SESSION) {
    await queryClient.prefetchInfiniteQuery(turnsQuery(sessionKey));
    // Messages queued meanwhile move to the new session. A failed message keeps its request unchanged, because its
    // idempotency key would no longer match.
    update((queued) =>
      queued.session === NEW_SESSION && !queued.error ? { ...queued, session: sessionKey, choice: undefined } : queued,
    );
    for (const queued of outbox.get()) if (!queued.runId) saveAsDraft(queued);
    setMessageDraft(sessionKey, getMessageDraft(NEW_SESSION));
    setMessageDraft(NEW_SESSION, EMPTY_DRAFT);
    createdSessionKey.set(sessionKey);
  }
  void refresh(turnsQuery(sessionKey).queryKey).then(() => remove(id));
}

/** Restores the messages that an earlier visit left unsent. They may be out of date, so the user must retry them. */
async function restoreUnsent(): Promise<void> {
  await draftCleanupDone();
  for (const key of draftKeys(DRAFT_PREFIX)) {
    const id = key.slice(DRAFT_PREFIX.length);
    const files = await loadDraftFiles(key);
    const stored = readDraft<StoredMessage>(key);
    if (stored && outbox.get().every((message) => message.id !== id)) {
      outbox.set([...outbox.get(), { ...stored, id, files, error: i18next.t("chat.leftUnsent") }]);
    }
  }
}

void restoreUnsent();

isConnected.subscribe(() => {
  for (const { id, isWaiting } of outbox.get()) if (isWaiting && isConnected.get()) retry(id);
});

draftCleanupCount.subscribe(() =>
  update((message) => {
    if (message.runId) return message;
    const stored = readDraft<StoredMessage>(DRAFT_PREFIX + message.id);
    return stored ? { ...message, text: stored.text, files: draftFiles(DRAFT_PREFIX + message.id) } : [];
  }),
);

addEventListener("beforeunload", (event) => {
  if (outbox.get().some(({ runId, error, isWaiting }) => !runId && (!error || isWaiting))) event.preventDefault();
});

// Messages on their way to the server, sent in order. Each keeps one idempotency key, so trying
// again after a lost answer cannot start a second turn.

import { address, api, call, type Schemas } from "~/lib/api";
import { asDataUrl, scaled } from "~/lib/images";
import { queryClient, refresh } from "~/lib/queries";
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
}

export const outbox = createStore<Outgoing[]>([]);
/** The session that a new conversation has become. */
export const begun = createStore<string | undefined>(undefined);

let sending = Promise.resolve();

function update(change: (message: Outgoing) => Outgoing | []): void {
  outbox.set(outbox.get().flatMap(change));
}

function remove(id: string): void {
  update((message) => (message.id === id ? [] : message));
}

export function send(session: string, draft: Draft, choice?: Choice): void {
  // `crypto.randomUUID` is missing over plain HTTP.
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  outbox.set([...outbox.get(), { ...draft, id, session, choice }]);
  retry(id);
}

export function retry(id: string): void {
  update((message) => (message.id === id ? { ...message, error: undefined } : message));
  const fail = ({ message: error }: Error): void =>
    update((message) => (message.id === id ? { ...message, error } : message));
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
  const message = outbox.get().find((waiting) => waiting.id === id);
  if (!message) return;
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

  if (message.session === NEW) {
    await queryClient.prefetchInfiniteQuery(turnsQuery(sessionKey));
    // Whatever was written meanwhile belongs to the same conversation. One that has failed must
    // keep its request as it was, or its key would not match.
    update((waiting) =>
      waiting.session === NEW && !waiting.error ? { ...waiting, session: sessionKey, choice: undefined } : waiting,
    );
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

addEventListener("beforeunload", (leaving) => {
  if (outbox.get().some((message) => !message.runId)) leaving.preventDefault();
});

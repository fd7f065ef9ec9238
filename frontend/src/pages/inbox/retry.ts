import i18next from "i18next";
import { draftFromTurn, encodeAttachment } from "~/features/chat/attachments";
import { skillsAskedFor } from "~/features/chat/skills";
import { dismissQuietly } from "~/features/inbox/dismissal";
import type { InboxItem } from "~/features/inbox/queries";
import { api, call } from "~/lib/api/client";
import { fetchTurn } from "~/lib/api/fetchTurn";
import { IDEMPOTENCY_HEADER } from "~/lib/api/idempotency";

async function sendAgain(runId: string, headers: Record<string, string>): Promise<void> {
  const turn = await fetchTurn(runId);
  if (!turn || turn.run.summaryThrough) throw new Error(i18next.t("inbox.retryInChat"));
  const { text, files } = await draftFromTurn(turn);
  const body = {
    sessionKey: turn.run.sessionKey,
    message: text,
    attachments: await Promise.all(files.map(encodeAttachment)),
    skills: await skillsAskedFor(text, turn.run.backend),
  };
  await call(api.POST("/api/sessions/send", { headers, body }));
}

/** Tries failed work again. The key is the item's, so it happens once, whichever devices ask. */
export async function retry({ id, runId, jobRunId, dispatchId }: InboxItem): Promise<void> {
  const headers = { [IDEMPOTENCY_HEADER]: `retry-${id}` };
  if (dispatchId) {
    await call(api.POST("/api/dispatches/{id}/retry", { params: { path: { id: dispatchId } }, headers, body: {} }));
    return;
  }
  if (jobRunId) await call(api.POST("/api/hermes-runs/{id}/retry", { params: { path: { id: jobRunId } }, headers }));
  else if (runId) await sendAgain(runId, headers);
  // The failure would stay until the new try has ended.
  await dismissQuietly(id);
}

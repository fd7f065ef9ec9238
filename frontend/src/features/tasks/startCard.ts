import i18next from "i18next";
import { reportFailure } from "~/components/ui/Toasts";
import { ApiError, api, call, type Schemas } from "~/lib/api/client";
import { IDEMPOTENCY_HEADER, isOutcomeUnknown } from "~/lib/api/idempotency";
import { refresh } from "~/lib/api/queries";
import { cardText } from "./cardText";
import { boardQuery } from "./queries";

/**
 * Makes a card, runs it, and returns its id. Both requests take their key from `headers`, so a retry after either
 * reply was lost repeats neither.
 */
export async function startCard(
  task: string,
  fields: Pick<Schemas["TaskFields"], "assignee" | "mode" | "projectId" | "worktree">,
  headers: Record<string, string>,
): Promise<string> {
  const body = { ...cardText(task), ...fields, column: "todo" as const };
  const { id } = (await call(api.POST("/api/tasks", { headers, body }))).task;
  const runHeaders = { [IDEMPOTENCY_HEADER]: `${headers[IDEMPOTENCY_HEADER]}-run` };
  try {
    await call(api.POST("/api/tasks/{id}/run", { params: { path: { id } }, headers: runHeaders, body: {} }));
  } catch (error) {
    if (!(error instanceof ApiError) || isOutcomeUnknown(error.status)) throw error;
    // The card exists, so it is mended and run from the board. Sending the form again would make a second one.
    // Its column may have started it already.
    if (error.code !== "card_running") reportFailure(i18next.t("tasks.notStarted"), error);
  }
  await refresh(boardQuery().queryKey);
  return id;
}

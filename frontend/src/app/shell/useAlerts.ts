// Shows toasts and browser notifications for events that need the user's attention.

import { useNavigate } from "@tanstack/react-router";
import { useEffect, useEffectEvent } from "react";
import { useTranslation } from "react-i18next";
import { showToast } from "~/components/ui/Toasts";
import { usePending } from "~/features/approvals/usePending";
import type { Schemas } from "~/lib/api/client";
import { isRecord } from "~/lib/json";
import { onEvent } from "~/lib/live";
import { notify } from "~/lib/notify";

/** The runs that write a title or are a dispatch's steps. A dispatch notifies once, when it ends. */
const silentRuns = new Set<string>();

export function useAlerts(): void {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const pending = usePending()?.total;
  useEffect(() => void navigator.setAppBadge?.(pending ?? 0).catch(console.warn), [pending]);

  const alertFor = useEffectEvent(
    ({ type, payload, sessionKey, position, causationId, stream }: Schemas["LogEvent"]): void => {
      if (type === "step.started") silentRuns.add(`run/${payload.runId}`);
      if (type === "run.requested" && isRecord(payload.prompt) && payload.prompt.writesTitle) silentRuns.add(stream);
      if (type === "budget.warned" || type === "budget.exhausted") {
        const title = t(type === "budget.warned" ? "budgets.warned" : "budgets.exhausted");
        showToast({ title, detail: t("budgets.seeBudgets") }, 15_000);
        if (!document.hasFocus()) notify(title, "", String(position), "budgets", () => navigate({ to: "/budgets" }));
      }
      if (type === "dispatch.ended" && payload.ending !== "cancelled" && !document.hasFocus()) {
        const id = stream.slice("dispatch/".length);
        const title = payload.ending === "failed" ? "stepFailed" : "finished";
        notify(t(`dispatches.${title}`), "", String(position), `dispatches/${id}`, () =>
          navigate({ to: "/dispatches/$id", params: { id } }),
        );
      }
      const path = `chat/${sessionKey}`;
      if (!sessionKey || (document.hasFocus() && location.pathname.endsWith(path))) return;

      const notifyForSession = (title: string, body = ""): void =>
        notify(title, body, String(position), path, () =>
          navigate({ to: "/chat/$sessionKey", params: { sessionKey }, search: { at: undefined } }),
        );

      if (type === "approval.requested" && !payload.answered && isRecord(payload.question)) {
        notifyForSession(t("approvals.title"), String(payload.question.action));
      }
      if (type === "question.asked" && isRecord(payload.prompt)) {
        // The stream has Studio's own questions in English only.
        if (payload.prompt.cause === "agent")
          notifyForSession(t("questions.titles.agent"), String(payload.prompt.text));
        else notifyForSession(t("questions.titles.studio"));
      }
      if (/^run\.(completed|failed|interrupted|cancelled)/.test(type) && silentRuns.delete(stream)) return;
      // An imported turn has no cause in the log, and nobody here is waiting for it.
      if (document.hasFocus() || !causationId) return;
      // Job runs are left out, because a job may succeed every minute.
      if (type === "run.completed" && !sessionKey.startsWith("job-")) notifyForSession(t("notifications.replied"));
      if (type === "run.failed" || type === "run.interrupted") {
        notifyForSession(t("notifications.failed"), t(`causes.${payload.cause as Schemas["FailureCause"]}`));
      }
    },
  );

  useEffect(() => onEvent(alertFor), []);
}

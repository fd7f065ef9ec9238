// Shows toasts and browser notifications for events that need the user's attention.

import { useNavigate } from "@tanstack/react-router";
import { useEffect, useEffectEvent } from "react";
import { useTranslation } from "react-i18next";
import { showToast } from "~/components/ui/Toasts";
import { useNeedsYou } from "~/features/inbox/queries";
import { useInboxNotifications } from "~/features/inbox/useInboxNotifications";
import { useTrackPush } from "~/features/phone/push";
import type { Schemas } from "~/lib/api/client";

import { isRecord } from "~/lib/json";
import { onEvent } from "~/lib/live";
import { notify } from "~/lib/notify";

/** The runs that write a title or are a dispatch's steps. The inbox notifies of a dispatch once, when it ends. */
const silentRuns = new Set<string>();

export function useAlerts(): void {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const pending = useNeedsYou()?.length;
  useInboxNotifications();
  useTrackPush();
  useEffect(() => void navigator.setAppBadge?.(pending ?? 0).catch(console.warn), [pending]);

  const alertFor = useEffectEvent(
    ({ type, payload, sessionKey, position, causationId, stream }: Schemas["LogEvent"]): void => {
      if (type === "step.started") silentRuns.add(`run/${payload.runId}`);
      if (type === "run.requested" && isRecord(payload.prompt) && payload.prompt.writesTitle) silentRuns.add(stream);
      if (type === "budget.warned" || type === "budget.exhausted") {
        const title = t(type === "budget.warned" ? "budgets.warned" : "budgets.exhausted");
        showToast({ title, detail: t("budgets.seeBudgets") }, 15_000);
      }
      if (/^run\.(completed|failed|interrupted|cancelled)/.test(type) && silentRuns.delete(stream)) return;
      // An imported turn has no cause in the log, and nobody here is waiting for it.
      if (document.hasFocus() || !causationId) return;
      // Job runs are left out, because a job may succeed every minute.
      if (type === "run.completed" && sessionKey && !sessionKey.startsWith("job-")) {
        notify(t("notifications.replied"), "", String(position), `chat/${sessionKey}`, () =>
          navigate({ to: "/chat/$sessionKey", params: { sessionKey }, search: { at: undefined } }),
        );
      }
    },
  );

  useEffect(() => onEvent(alertFor), []);
}

// Tells the user of what needs them while they are looking elsewhere.

import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useEffect, useEffectEvent } from "react";
import { useTranslation } from "react-i18next";
import { report } from "~/components/Toasts";
import { pendingQuery } from "~/features/approvals/queries";
import type { Schemas } from "~/lib/api";
import { isRecord } from "~/lib/json";
import { onEvent } from "~/lib/live";
import { notify } from "~/lib/notify";

/** A dispatch is told of once, at its end, and not for each of these. */
const stepRuns = new Set<string>();

export function useAlerts(): void {
  const [{ t }, navigate, pending] = [useTranslation(), useNavigate(), useQuery(pendingQuery).data?.length];
  useEffect(() => void navigator.setAppBadge?.(pending ?? 0).catch(console.warn), [pending]);

  const hear = useEffectEvent(
    ({ type, payload, sessionKey, position, causationId, stream }: Schemas["LogEvent"]): void => {
      if (type === "step.started") stepRuns.add(`run/${payload.runId}`);
      if (type === "budget.warned" || type === "budget.exhausted") {
        const title = t(type === "budget.warned" ? "budgets.warned" : "budgets.exhausted");
        report({ title, detail: t("budgets.seeBudgets") }, 15_000);
        if (!document.hasFocus()) notify(title, "", String(position), "budgets", () => navigate({ to: "/budgets" }));
      }
      if (type === "dispatch.ended" && payload.ending !== "cancelled" && !document.hasFocus()) {
        const [id, title] = [
          stream.slice("dispatch/".length),
          payload.ending === "failed" ? "stepFailed" : "finished",
        ] as const;
        notify(t(`dispatches.${title}`), "", String(position), `dispatches/${id}`, () =>
          navigate({ to: "/dispatches/$id", params: { id } }),
        );
      }
      const path = `chat/${sessionKey}`;
      if (!sessionKey || (document.hasFocus() && location.pathname.endsWith(path))) return;
      const tell = (title: string, body = ""): void =>
        notify(title, body, String(position), path, () =>
          navigate({ to: "/chat/$sessionKey", params: { sessionKey }, search: { at: undefined } }),
        );
      if (type === "approval.requested" && !payload.answered && isRecord(payload.question)) {
        tell(t("approvals.title"), String(payload.question.action));
      }
      if (/^run\.(completed|failed|interrupted|cancelled)/.test(type) && stepRuns.delete(stream)) return;
      // An imported turn has no cause in the log, and nobody here is waiting for it.
      if (document.hasFocus() || !causationId) return;
      // A job may succeed every minute.
      if (type === "run.completed" && !sessionKey.startsWith("job-")) tell(t("notifications.replied"));
      if (type === "run.failed" || type === "run.interrupted")
        tell(t("notifications.failed"), t(`causes.${payload.cause as Schemas["Cause"]}`));
    },
  );
  useEffect(() => onEvent(hear), []);
}

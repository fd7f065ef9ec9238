// Tells the user of what needs them while they are looking elsewhere.

import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useEffect, useEffectEvent } from "react";
import { useTranslation } from "react-i18next";
import { pendingQuery } from "~/features/approvals/queries";
import type { Schemas } from "~/lib/api";
import { isRecord } from "~/lib/json";
import { onEvent } from "~/lib/live";
import { notify } from "~/lib/notify";

export function useAlerts(): void {
  const [{ t }, navigate, pending] = [useTranslation(), useNavigate(), useQuery(pendingQuery).data?.length];
  useEffect(() => void navigator.setAppBadge?.(pending ?? 0).catch(console.warn), [pending]);

  const hear = useEffectEvent(({ type, payload, sessionKey, position, causationId }: Schemas["LogEvent"]): void => {
    const path = `chat/${sessionKey}`;
    if (!sessionKey || (document.hasFocus() && location.pathname.endsWith(path))) return;
    const tell = (title: string, body = ""): void =>
      notify(title, body, String(position), path, () =>
        navigate({ to: "/chat/$sessionKey", params: { sessionKey }, search: { at: undefined } }),
      );
    if (type === "approval.requested" && !payload.answered && isRecord(payload.question)) {
      tell(t("approvals.title"), String(payload.question.action));
    }
    // An imported turn has no cause in the log, and nobody here is waiting for it.
    if (document.hasFocus() || !causationId) return;
    if (type === "run.completed") tell(t("notifications.replied"));
    if (type === "run.failed" || type === "run.interrupted") tell(t("notifications.failed"), String(payload.error));
  });
  useEffect(() => onEvent(hear), []);
}

import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { api, call } from "~/lib/api/client";
import type { Mode } from "~/lib/modes";
import { useStore } from "~/lib/store";
import { outbox, send } from "./outbox";
import { turnsQuery } from "./queries";

const MODE_CHANGED = "session.mode_changed";
/** The first of these that the backend can enforce is the main button. */
const PREFERRED = ["workspace", "ask", "full"] as const;

/** The log position at which the session's mode last changed, or 0. */
function useLastModeChange(sessionKey: string): number | undefined {
  const query = { sessionKey, types: MODE_CHANGED, limit: 1 };
  return useQuery({
    queryKey: ["mode change", sessionKey],
    queryFn: async () => (await call(api.GET("/api/audit/entries", { params: { query } }))).entries[0]?.position ?? 0,
    meta: { follows: (event) => event.sessionKey === sessionKey && event.type === MODE_CHANGED },
    gcTime: 0,
  }).data;
}

/** For a session in plan mode: offers to carry out what its last turn planned, in one of `modes`. */
export function AcceptPlan({ session, modes }: { session: string; modes: Mode[] }): ReactNode {
  const { t } = useTranslation();
  const turns = useInfiniteQuery(turnsQuery(session)).data;
  const run = turns?.findLast(({ run }) => !run.summaryThrough)?.run;
  const planningSince = useLastModeChange(session);
  const isSending = useStore(outbox).some((message) => message.session === session);
  const offered = PREFERRED.filter((mode) => modes.includes(mode));
  // A dispatch's or a job's turn is not a conversation that the user can continue into the work.
  const isPlan = run?.status === "completed" && !!run.output && !run.dispatchId && !run.isJobRun;
  if (!isPlan || isSending || planningSince === undefined || planningSince > run.position) return null;

  return (
    <section
      aria-label={t("plan.accept")}
      className="flex flex-wrap items-center gap-2 rounded-xl border border-attention/50 bg-attention/10 p-2 pl-3"
    >
      <p className="min-w-40 flex-1 font-medium">{t("plan.acceptInto")}</p>
      <div className="flex flex-wrap gap-2">
        {offered.map((mode) => (
          <Button
            key={mode}
            ignoreDoubleClick
            variant={mode === offered[0] && mode !== "full" ? "attention" : "plain"}
            title={t(`modes.about.${mode}`)}
            onClick={() => send(session, { text: t("plan.goAhead"), files: [] }, { mode })}
          >
            {t(`modes.names.${mode}`)}
          </Button>
        ))}
      </div>
    </section>
  );
}

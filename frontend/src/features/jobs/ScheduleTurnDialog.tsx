import { useQuery } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Dialog } from "~/components/ui/Dialog";
import { QueryState } from "~/components/ui/QueryState";
import { api, call } from "~/lib/api/client";
import { fetchTurn } from "~/lib/api/fetchTurn";
import { JobDialog, type JobOrigin } from "./JobDialog";

interface Props extends Omit<ComponentProps<typeof JobDialog>, "job" | "origin"> {
  sessionKey: string;
  /** Without it, the chat's latest turn. */
  runId: string | undefined;
}

/** A new job's form, filled in from a turn of a chat. */
export function ScheduleTurnDialog({ sessionKey: key, runId, ...dialog }: Props): ReactNode {
  const { t } = useTranslation();
  const query = useQuery({
    queryKey: ["job origin", key, runId],
    gcTime: 0,
    queryFn: async () => {
      const params = { path: { key } };
      const session = await call(api.GET("/api/sessions/{key}/status", { params }));
      const turn = runId
        ? await fetchTurn(runId)
        : (await call(api.GET("/api/sessions/{key}/turns", { params }))).turns.findLast(
            ({ run }) => !run.summaryThrough,
          );
      if (!turn) throw new Error(t("jobs.origin.noTurn"));
      return { session, turn };
    },
  });

  if (!query.data) {
    return (
      query.error && (
        <Dialog label={t("jobs.new")} onClose={dialog.onClose}>
          <QueryState query={query}>{() => null}</QueryState>
          <Button className="m-4 self-end" onClick={dialog.onClose}>
            {t("common.close")}
          </Button>
        </Dialog>
      )
    );
  }

  const { session, turn } = query.data;
  const { run } = turn;
  const origin: JobOrigin = {
    sessionKey: key,
    runId: run.id,
    attachments: turn.attachments.map(({ name }) => name),
    values: {
      name: [...session.title].slice(0, 80).join(""),
      prompt: turn.text,
      agentId: run.agentId ?? "",
      backendOverride: run.backend === dialog.roster.backends[0]?.id ? "" : run.backend,
      // A turn on the default model names the one that answered, and the job should follow the default too.
      model: session.model && (run.model ?? session.model),
      mode: session.chosenMode,
      projectId: session.projectId ?? "",
    },
  };
  return <JobDialog {...dialog} origin={origin} />;
}

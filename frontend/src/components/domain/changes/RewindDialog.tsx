import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useRef } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { QueryState } from "~/components/ui/QueryState";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { RewindPlanView } from "./RewindPlanView";
import { fetchRewindPlan } from "./rewind";
import { reportRewind } from "./undoReport";

interface Props {
  sessionKey: string;
  at: number;
  title: string;
  /** Called with the new chat's key, before it is opened. */
  onRewound?: (sessionKey: string) => void;
  onClose: () => void;
}

/** Lists what a rewind will do, does it, and opens the new chat. */
export function RewindDialog({ sessionKey: key, at, title, onRewound, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const isSent = useRef(false);

  const plan = useQuery({
    queryKey: ["rewind-plan", key, at],
    queryFn: () => fetchRewindPlan(key, { at: String(at) }),
    meta: { ...refetchOn("changes.", "run.finished"), pauseMs: 1000 },
    gcTime: 0,
  });

  const rewind = useMutation({
    mutationFn: () => call(api.POST("/api/sessions/{key}/rewind", { params: { path: { key } }, body: { at } })),
    onSuccess: async (result) => {
      const { sessionKey } = result;
      onRewound?.(sessionKey);
      await navigate({ to: "/chat/$sessionKey", params: { sessionKey }, search: { at: undefined } });
      onClose();
      reportRewind(result);
    },
    onError: () => {
      isSent.current = false;
    },
  });

  // A second click can arrive before the render that disables the button.
  const rewindOnce = (): void => {
    if (!isSent.current) rewind.mutate();
    isSent.current = true;
  };

  return (
    <FormDialog
      label={title}
      action={t("rewind.action")}
      busy={!plan.data || rewind.isPending || rewind.isSuccess}
      error={rewind.error}
      onSubmit={rewindOnce}
      onClose={onClose}
    >
      <QueryState query={plan}>
        {(data) => (
          <>
            <p className="text-muted">
              {data.turns > 0 ? t("rewind.about", { count: data.turns }) : t("rewind.nothingLater")}
            </p>
            <RewindPlanView plan={data} />
          </>
        )}
      </QueryState>
    </FormDialog>
  );
}

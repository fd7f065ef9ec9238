import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { MembersOnly } from "./RoleGates";

interface Props {
  runId: string;
  label: string;
  onRunning?: () => void;
}

/** Retries a job's run through its job, so that the result is recorded and delivered. */
export function RunJobAgain({ runId: id, label, onRunning }: Props): ReactNode {
  const { t } = useTranslation();
  const retry = useMutation({
    mutationFn: () => call(api.POST("/api/hermes-runs/{id}/retry", { params: { path: { id } } })),
    onSuccess: onRunning,
    onError: (error) => reportFailure(t("dispatches.notRetried"), error),
  });
  return (
    <MembersOnly>
      <Button
        ignoreDoubleClick
        className="justify-self-start"
        disabled={retry.isPending}
        onClick={() => retry.mutate()}
      >
        {label}
      </Button>
    </MembersOnly>
  );
}

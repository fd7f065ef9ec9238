import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { type Dispatch, type Step, useRetry, useSkip } from "./queries";

interface Props {
  dispatch: Dispatch;
  step: Step;
}

function EditDialog({ dispatch: { id, goal }, step, onClose }: Props & { onClose: () => void }): ReactNode {
  const { t } = useTranslation();

  const form = useForm({
    draft: `step/${id}/${step.number}`,
    about: id,
    saved: { prompt: step.prompt ?? goal },
    save: ({ values: { prompt }, headers }) =>
      call(
        api.POST("/api/dispatches/{id}/retry", {
          params: { path: { id } },
          headers,
          body: { stepId: step.id, prompt },
        }),
      ),
    onSaved: onClose,
  });

  return (
    <FormDialog label={step.title} action={t("dispatches.retryStep")} form={form} onClose={onClose}>
      <Labelled label={t("flow.prompt")}>
        <TextArea rows={8} required {...form.bind("prompt")} />
      </Labelled>
    </FormDialog>
  );
}

/** Buttons to retry, edit or skip a step that did not finish its work. */
export function StepActions({ dispatch, step }: Props): ReactNode {
  const { t } = useTranslation();
  const retry = useRetry(dispatch.id);
  const skip = useSkip(dispatch.id);
  const [isEditing, setEditing] = useState(false);
  const failedOrStopped = step.status === "failed" || (step.status === "cancelled" && !!step.runId);
  if (!failedOrStopped && !step.incomplete && step.status !== "skipped") return null;
  const busy = retry.isPending || skip.isPending;

  return (
    <span className="flex flex-wrap gap-2 text-text">
      <Button disabled={busy} onClick={() => retry.mutate(step.id)}>
        {t("dispatches.retryStep")}
      </Button>
      <Button disabled={busy} onClick={() => setEditing(true)}>
        {t("dispatches.editStep")}
      </Button>
      {failedOrStopped && step.number !== dispatch.planning?.number && !dispatch.taskId && (
        <Button disabled={busy} onClick={() => skip.mutate(step.id)}>
          {t("dispatches.skipStep")}
        </Button>
      )}
      {isEditing && <EditDialog dispatch={dispatch} step={step} onClose={() => setEditing(false)} />}
    </span>
  );
}

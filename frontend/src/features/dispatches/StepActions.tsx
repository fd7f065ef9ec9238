import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { FormDialog } from "~/components/Dialog";
import { Labelled, TextArea } from "~/components/Fields";
import { api, call } from "~/lib/api";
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

/** The ways to go on from a step that did not do all of its work. */
export function StepActions({ dispatch, step }: Props): ReactNode {
  const [{ t }, retry, skip] = [useTranslation(), useRetry(dispatch.id), useSkip(dispatch.id)];
  const [isEditing, setEditing] = useState(false);
  const hasFallen = step.status === "failed" || (step.status === "cancelled" && !!step.runId);
  if (!hasFallen && !step.incomplete && step.status !== "skipped") return null;
  const busy = retry.isPending || skip.isPending;
  return (
    <span className="flex flex-wrap gap-2 text-text">
      <Button disabled={busy} onClick={() => retry.mutate(step.id)}>
        {t("dispatches.retryStep")}
      </Button>
      <Button disabled={busy} onClick={() => setEditing(true)}>
        {t("dispatches.editStep")}
      </Button>
      {hasFallen && step.number !== dispatch.planning?.number && !dispatch.taskId && (
        <Button disabled={busy} onClick={() => skip.mutate(step.id)}>
          {t("dispatches.skipStep")}
        </Button>
      )}
      {isEditing && <EditDialog dispatch={dispatch} step={step} onClose={() => setEditing(false)} />}
    </span>
  );
}

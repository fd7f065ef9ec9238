import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormDialog } from "~/components/ui/Dialog";
import { Checkbox, Labelled, Select, TextArea, TextField } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import type { Crew } from "./queries";
import { useHasUnsavedWorkflow } from "./useWorkflowDraft";

export interface DispatchTarget {
  strategy: Schemas["Strategy"];
  /** A member's id, or `all`. */
  target: string;
}

interface Props {
  crew: Crew;
  initialTarget: DispatchTarget;
  hasWorkflow: boolean;
  onDispatched: (id: string) => void;
  onClose: () => void;
}

export function DispatchDialog({ crew, initialTarget, hasWorkflow, onDispatched, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const [confirming, setConfirming] = useState(false);
  // The target comes from the button that opened the dialog, so it is not part of the draft.
  const [chosen, setChosen] = useState(initialTarget);
  const { strategy } = chosen;
  const target = chosen.strategy === "dag" ? "all" : chosen.target;

  const form = useForm({
    draft: `dispatch/${crew.id}`,
    saved: { task: crew.goal, reviewTask: false, minutes: "30" },
    save: ({ values: { minutes, ...rest }, headers }) => {
      const body = { ...rest, strategy, target, stepTimeoutSeconds: Number(minutes) * 60 };
      return call(api.POST("/api/crews/{id}/dispatch", { params: { path: { id: crew.id } }, headers, body }));
    },
    onSaved: (sent) => {
      if (sent) onDispatched(sent.dispatchId);
    },
  });

  // A dispatch runs the saved workflow, so it is blocked while the canvas has unsaved changes.
  const hasUnsavedWorkflow = useHasUnsavedWorkflow(crew.id) && strategy === "dag";
  const { task, reviewTask } = form.values;
  const strategies = (["parallel", "sequential", "dag"] as const).filter((name) => name !== "dag" || hasWorkflow);
  const names = crew.members.filter(({ id }) => target === "all" || id === target).map(({ name }) => name);

  const fields = (
    <>
      <Labelled label={t("crews.fields.task")}>
        <TextArea rows={5} required {...form.bind("task")} />
      </Labelled>
      <div className="grid justify-items-start gap-1">
        <SegmentedControl
          label={t("crews.fields.strategy")}
          choices={strategies.map((name) => [name, t(`dispatches.strategies.${name}`)])}
          value={strategy}
          onChange={(strategy) => setChosen({ ...chosen, strategy })}
        />
        <p className="text-muted">{t(`crews.strategyHints.${strategy}`)}</p>
      </div>
      <div className="grid grid-cols-2 items-end gap-3">
        <Labelled label={t("crews.fields.target")}>
          <Select
            value={target}
            disabled={strategy === "dag"}
            onChange={({ target }) => setChosen({ ...chosen, target: target.value })}
          >
            <option value="all">{t("crews.allMembers")}</option>
            {crew.members.map(({ id, displayName }) => (
              <option key={id} value={id}>
                {displayName}
              </option>
            ))}
          </Select>
        </Labelled>
        <Labelled label={t("dispatches.timeLimit")}>
          <TextField type="number" required min={1} max={1440} {...form.bind("minutes")} />
        </Labelled>
      </div>
      <Checkbox
        label={t("crews.fields.reviewTask")}
        checked={reviewTask}
        onChange={(reviewTask) => form.set({ reviewTask })}
      />
    </>
  );

  const confirmation = (
    <>
      <p className="wrap-anywhere max-h-48 overflow-y-auto whitespace-pre-wrap border-l-2 pl-3">{task}</p>
      <p>{t(`crews.confirm.${strategy}`, { names: new Intl.ListFormat(t("common.locale")).format(names) })}</p>
      <Button variant="quiet" className="justify-self-start" onClick={() => setConfirming(false)}>
        {t("crews.back")}
      </Button>
    </>
  );

  return (
    <FormDialog
      label={t("crews.dispatchTitle")}
      action={t(confirming ? "crews.dispatch" : "crews.continue")}
      form={form}
      busy={form.busy || hasUnsavedWorkflow}
      onSubmit={() => (confirming ? form.submit() : setConfirming(true))}
      onClose={onClose}
    >
      {confirming ? confirmation : fields}
      {hasUnsavedWorkflow && (
        <Notice tone="info" title={t("crews.workflowUnsaved")} detail={t("crews.workflowUnsavedDetail")} />
      )}
    </FormDialog>
  );
}

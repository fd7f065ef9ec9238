import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Choices } from "~/components/Choices";
import { FormDialog } from "~/components/Dialog";
import { Checkbox, Labelled, Select, TextArea, TextField } from "~/components/Fields";
import { api, call, type Schemas } from "~/lib/api";
import type { Crew } from "./queries";

export interface Aim {
  strategy: Schemas["Strategy"];
  /** A member's id, or `all`. */
  target: string;
}

interface Props {
  crew: Crew;
  aim: Aim;
  hasWorkflow: boolean;
  onDispatched: (id: string) => void;
  onClose: () => void;
}

export function DispatchDialog({ crew, aim, hasWorkflow, onDispatched, onClose }: Props): ReactNode {
  const [{ t }, [confirming, setConfirming]] = [useTranslation(), useState(false)];
  const [order, setOrder] = useState({ ...aim, task: crew.goal, reviewTask: false, minutes: "30" });
  const { task, strategy, reviewTask, minutes } = order;
  const target = strategy === "dag" ? "all" : order.target;
  const send = useMutation({
    mutationFn: () => {
      const body = { task, strategy, target, reviewTask, stepTimeoutSeconds: Number(minutes) * 60 };
      return call(api.POST("/api/crews/{id}/dispatch", { params: { path: { id: crew.id } }, body }));
    },
    onSuccess: ({ dispatchId }) => onDispatched(dispatchId),
  });
  const strategies = (["parallel", "sequential", "dag"] as const).filter((name) => name !== "dag" || hasWorkflow);
  const names = crew.members.filter(({ id }) => target === "all" || id === target).map(({ name }) => name);

  const fields = (
    <>
      <Labelled label={t("crews.fields.task")}>
        <TextArea
          rows={5}
          required
          value={task}
          onChange={({ target }) => setOrder({ ...order, task: target.value })}
        />
      </Labelled>
      <div className="grid justify-items-start gap-1">
        <Choices
          label={t("crews.fields.strategy")}
          choices={strategies.map((name) => [name, t(`dispatches.strategies.${name}`)])}
          value={strategy}
          onChange={(strategy) => setOrder({ ...order, strategy })}
        />
        <p className="text-muted">{t(`crews.strategyHints.${strategy}`)}</p>
      </div>
      <div className="grid grid-cols-2 items-end gap-3">
        <Labelled label={t("crews.fields.target")}>
          <Select
            value={target}
            disabled={strategy === "dag"}
            onChange={({ target }) => setOrder({ ...order, target: target.value })}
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
          <TextField
            type="number"
            required
            min={1}
            max={1440}
            value={minutes}
            onChange={({ target }) => setOrder({ ...order, minutes: target.value })}
          />
        </Labelled>
      </div>
      <Checkbox
        label={t("crews.fields.reviewTask")}
        checked={reviewTask}
        onChange={(reviewTask) => setOrder({ ...order, reviewTask })}
      />
    </>
  );
  const confirmation = (
    <>
      <p className="wrap-anywhere max-h-48 overflow-y-auto whitespace-pre-wrap border-l-2 pl-3">{task}</p>
      <p>{t(`crews.confirm.${strategy}`, { names: new Intl.ListFormat(t("common.locale")).format(names) })}</p>
      <Button look="quiet" className="justify-self-start" onClick={() => setConfirming(false)}>
        {t("crews.back")}
      </Button>
    </>
  );
  return (
    <FormDialog
      label={t("crews.dispatchTitle")}
      action={t(confirming ? "crews.dispatch" : "crews.continue")}
      busy={send.isPending}
      error={send.error}
      onSubmit={() => (confirming ? send.mutate() : setConfirming(true))}
      onClose={onClose}
    >
      {confirming ? confirmation : fields}
    </FormDialog>
  );
}

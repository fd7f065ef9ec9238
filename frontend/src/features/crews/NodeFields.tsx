import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Link } from "~/components/flow/layout";
import { Checkbox, Labelled, Select, TextArea, TextField } from "~/components/ui/Fields";
import type { Schemas } from "~/lib/api/client";
import type { Member } from "./queries";
import type { Graph } from "./useWorkflowDraft";

type Task = Schemas["WorkflowTask"];

interface Props {
  task: Task;
  graph: Graph;
  members: Member[];
  onChange: (change: Partial<Task>) => void;
  onLink: (link: Link, isWanted: boolean) => void;
}

export function NodeFields({ task, graph, members, onChange, onLink }: Props): ReactNode {
  const { t } = useTranslation();
  const others = graph.tasks.filter(({ id }) => id !== task.id);

  return (
    <>
      <Labelled label={t("flow.label")}>
        <TextField value={task.label} onChange={({ target }) => onChange({ label: target.value })} />
      </Labelled>
      <Labelled label={t("flow.prompt")}>
        <TextArea rows={6} value={task.prompt} onChange={({ target }) => onChange({ prompt: target.value })} />
      </Labelled>
      <Labelled label={t("flow.assignee")}>
        <Select value={task.assigneeId ?? ""} onChange={({ target }) => onChange({ assigneeId: target.value || null })}>
          <option value="">{t("crews.allMembers")}</option>
          {task.assigneeId && !members.some(({ id }) => id === task.assigneeId) && (
            <option value={task.assigneeId} disabled>
              {t("flow.left")}
            </option>
          )}
          {members.map(({ id, displayName }) => (
            <option key={id} value={id}>
              {displayName}
            </option>
          ))}
        </Select>
      </Labelled>
      {others.length > 0 && (
        <fieldset className="grid max-h-40 min-w-0 grid-cols-1 overflow-y-auto">
          <legend className="mb-1 text-muted">{t("flow.after")}</legend>
          {others.map(({ id, label }) => (
            <Checkbox
              key={id}
              label={label || id}
              checked={graph.edges.some(({ from, to }) => from === id && to === task.id)}
              onChange={(isWanted) => onLink({ from: id, to: task.id }, isWanted)}
            />
          ))}
        </fieldset>
      )}
    </>
  );
}

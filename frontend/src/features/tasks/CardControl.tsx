// The controls of a card's fields, for a new card's form and for editing in place.

import { type ReactNode, useId } from "react";
import { useTranslation } from "react-i18next";
import { ModeSelect } from "~/components/domain/ModeSelect";
import { DateField } from "~/components/ui/DateField";
import { Labelled, Select, TextField } from "~/components/ui/Fields";
import type { Form } from "~/lib/form";
import type { CardValues } from "./cardValues";
import { COLUMNS, PRIORITIES } from "./queries";

export const PROPERTIES = ["column", "priority", "assignee", "dueDate", "tags", "sourceLinks", "mode"] as const;

interface Props {
  field: (typeof PROPERTIES)[number];
  form: Form<CardValues>;
  /** Offered as assignees. Any other name will do too. */
  agentNames: string[];
}

export function CardControl({ field, form, agentNames }: Props): ReactNode {
  const { t } = useTranslation();
  const agentList = useId();
  if (field === "mode")
    return (
      <ModeSelect projectId={form.values.projectId} value={form.values.mode} onChange={(mode) => form.set({ mode })} />
    );

  const select = (choices: [string, string][]): ReactNode => (
    <Select {...form.bind(field)}>
      {choices.map(([value, name]) => (
        <option key={value} value={value}>
          {name}
        </option>
      ))}
    </Select>
  );
  const control = (): ReactNode => {
    if (field === "column") return select(COLUMNS.map((column) => [column, t(`tasks.columns.${column}`)]));
    if (field === "priority")
      return select(PRIORITIES.map((priority) => [priority, t(`tasks.priorities.${priority}`)]));
    if (field === "dueDate") {
      return <DateField type="date" value={form.values.dueDate} onChange={(dueDate) => form.set({ dueDate })} />;
    }
    return <TextField list={field === "assignee" ? agentList : undefined} autoComplete="off" {...form.bind(field)} />;
  };

  return (
    <>
      <Labelled label={t(`tasks.fields.${field}`)}>{control()}</Labelled>
      {field === "assignee" && (
        <datalist id={agentList}>
          {[...new Set(agentNames)].map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      )}
    </>
  );
}

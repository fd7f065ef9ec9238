import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Markdown } from "~/components/markdown/Markdown";
import { Button } from "~/components/ui/Button";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { CardControl, PROPERTIES } from "./CardControl";
import { CardPlaceControl, PLACE_FIELDS } from "./CardPlaceControl";
import { type CardValues, fieldsOf, valuesOf } from "./cardValues";

interface Props {
  initialValues?: Schemas["TaskFields"];
  agentNames: string[];
  onSaved?: () => void;
  onClose: () => void;
}

export function NewCardDialog({ initialValues, agentNames, onSaved, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const saved = valuesOf(initialValues);
  const form = useForm<CardValues, Schemas["OneTask"]>({
    draft: `task/${initialValues?.sourceId ?? (initialValues?.projectId ? `new-in-${initialValues.projectId}` : "new")}`,
    about: initialValues?.sourceId ?? undefined,
    saved,
    save: ({ values, headers }) =>
      call(api.POST("/api/tasks", { headers, body: { ...initialValues, ...fieldsOf(values) } })),
    amend: ({ task: { id, version } }, { changes, headers }) =>
      call(
        api.PATCH("/api/tasks/{id}", { params: { path: { id } }, headers, body: { ...fieldsOf(changes), version } }),
      ),
    onSaved: () => {
      onSaved?.();
      onClose();
    },
  });
  const { description } = form.values;
  const [isPreviewing, setPreviewing] = useState(!!description && description === saved.description);

  return (
    <FormDialog label={t("tasks.new")} action={t("common.save")} form={form} onClose={onClose}>
      <Labelled label={t("tasks.fields.title")}>
        <TextField required autoComplete="off" {...form.bind("title")} />
      </Labelled>
      <div className="grid grid-cols-1 gap-1">
        {isPreviewing && description ? (
          <div className="rounded-lg border border-line-subtle p-3">
            <Markdown text={description} streaming={false} />
          </div>
        ) : (
          <Labelled label={t("tasks.fields.description")}>
            <TextArea rows={4} onFocus={() => setPreviewing(false)} {...form.bind("description")} />
          </Labelled>
        )}
        {description && (
          <Button variant="quiet" className="justify-self-end" onClick={() => setPreviewing(!isPreviewing)}>
            {t(isPreviewing ? "tasks.editDescription" : "tasks.preview")}
          </Button>
        )}
      </div>
      {PLACE_FIELDS.map((field) => (
        <CardPlaceControl key={field} field={field} form={form} />
      ))}
      <div className="grid grid-cols-2 items-end gap-3 *:last:col-span-2">
        {PROPERTIES.map((field) => (
          <CardControl key={field} field={field} form={form} agentNames={agentNames} />
        ))}
      </div>
    </FormDialog>
  );
}

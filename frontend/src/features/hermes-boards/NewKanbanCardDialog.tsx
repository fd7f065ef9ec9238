import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea, TextField } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { ProfileChoice } from "./ProfileChoice";

interface Props {
  board: string;
  profiles: string[];
  onClose: () => void;
}

export function NewKanbanCardDialog({ board, profiles, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const form = useForm({
    draft: `hermes-card/${board}`,
    saved: { title: "", description: "", assignee: "" },
    save: ({ values: body, headers }) =>
      call(api.POST("/api/hermes-boards/{board}/cards", { params: { path: { board } }, headers, body })),
    onSaved: onClose,
  });

  return (
    <FormDialog label={t("hermesBoards.new")} action={t("common.save")} form={form} onClose={onClose}>
      <Labelled label={t("tasks.fields.title")}>
        <TextField required autoComplete="off" {...form.bind("title")} />
      </Labelled>
      <Labelled label={t("tasks.fields.description")}>
        <TextArea rows={4} {...form.bind("description")} />
      </Labelled>
      <ProfileChoice profiles={profiles} value={form.values.assignee} onChange={(assignee) => form.set({ assignee })} />
    </FormDialog>
  );
}

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea } from "~/components/ui/Fields";
import { showToast } from "~/components/ui/Toasts";
import { useForm } from "~/lib/form";
import { requestChanges, type Worktree } from "./queries";

export function RequestChangesDialog({ worktree, onClose }: { worktree: Worktree; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const form = useForm({
    draft: `worktree/${worktree.id}`,
    about: worktree.sessionKey,
    saved: { message: "" },
    save: ({ values, headers }) => requestChanges(worktree.id, values.message, headers),
    onSaved: () => {
      showToast({ title: t("worktrees.sent") }, 4000);
      onClose();
    },
  });

  return (
    <FormDialog label={t("tasks.requestChanges")} action={t("tasks.sendBack")} form={form} onClose={onClose}>
      <Labelled label={t("tasks.whatToChange")}>
        <TextArea rows={5} required {...form.bind("message")} />
      </Labelled>
    </FormDialog>
  );
}

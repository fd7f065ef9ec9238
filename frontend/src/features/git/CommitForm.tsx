import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Labelled, submitHandler, TextArea } from "~/components/ui/Fields";
import { FormProblems } from "~/components/ui/FormNotices";
import { showToast } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { useForm } from "~/lib/form";

export function CommitForm({ projectId: id, stagedCount }: { projectId: string; stagedCount: number }): ReactNode {
  const { t } = useTranslation();
  const form = useForm({
    draft: `commit/${id}`,
    saved: { message: "" },
    save: ({ values: body, headers }) =>
      call(api.POST("/api/projects/{id}/git/commit", { params: { path: { id } }, headers, body })),
    onSaved: () => showToast({ title: t("git.committed") }, 4000),
  });

  return (
    <form className="grid grid-cols-1 gap-2" onSubmit={submitHandler(() => form.submit())}>
      <Labelled label={t("git.message")}>
        <TextArea
          required
          className="field-sizing-content max-h-64 min-h-16"
          {...form.bind("message")}
          onKeyDown={(event) => {
            if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
          }}
        />
      </Labelled>
      <FormProblems form={form} />
      <div className="flex items-center justify-between gap-3">
        <p className="text-muted">
          {stagedCount > 0 ? t("git.stagedCount", { count: stagedCount }) : t("git.stageFirst")}
        </p>
        <Button type="submit" variant="primary" disabled={form.busy || stagedCount === 0}>
          {t("git.commit")}
        </Button>
      </div>
    </form>
  );
}

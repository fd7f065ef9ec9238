import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Labelled, submitHandler, TextArea } from "~/components/ui/Fields";
import { FormProblems } from "~/components/ui/FormNotices";
import { showToast } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { gitDiffQuery } from "./queries";

/** The status lists both paths of a renamed file, and the diff shows it as one. */
function useStagedCount(projectId: string, files: Schemas["GitFile"][]): number {
  const changes = useQuery(gitDiffQuery(projectId, false)).data?.changes ?? [];
  const staged = new Set(files.filter(({ staged }) => staged).map(({ path }) => path));
  return staged.size - changes.filter(({ from, path }) => from && staged.has(from) && staged.has(path)).length;
}

export function CommitForm({ projectId: id, files }: { projectId: string; files: Schemas["GitFile"][] }): ReactNode {
  const { t } = useTranslation();
  const stagedCount = useStagedCount(id, files);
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

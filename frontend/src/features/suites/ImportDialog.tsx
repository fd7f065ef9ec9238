import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ProjectField } from "~/components/domain/ProjectSelect";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { showToast } from "~/components/ui/Toasts";
import { ApiError, api, call } from "~/lib/api/client";

interface Props {
  onImported: (id: string) => void;
  onClose: () => void;
}

export function ImportDialog({ onImported, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const [file, setFile] = useState<File>();
  const [projectId, setProjectId] = useState("");
  const [isNameTaken, setNameTaken] = useState(false);

  const { mutate, reset, isPending, error } = useMutation({
    mutationFn: async (chosen: File) => {
      // A browser refuses to read a file that has been changed since it was chosen.
      const bytes = await chosen.arrayBuffer().catch(() => Promise.reject(new Error(t("suites.unreadable"))));
      const query = { replace: isNameTaken || undefined, projectId: projectId || undefined };
      const headers = { "Content-Type": "application/yaml" };
      return call(
        api.POST("/api/suites/import", { params: { query }, headers, body: "", bodySerializer: () => bytes }),
      );
    },
    onSuccess: ({ suite, caseIds }) => {
      showToast({ title: t("suites.imported", { count: caseIds.length }) }, 4000);
      onImported(suite.id);
    },
    onError: (error) => {
      if (error instanceof ApiError && error.code === "suite_name_taken") setNameTaken(true);
    },
  });
  const isQuestion = error instanceof ApiError && error.code === "suite_name_taken";

  return (
    <FormDialog
      label={t("suites.import")}
      action={t(isNameTaken ? "suites.replace" : "suites.importAction")}
      danger={isNameTaken}
      busy={isPending}
      error={isQuestion ? null : error}
      onSubmit={() => file && mutate(file)}
      onClose={onClose}
    >
      <p className="text-muted">{t("suites.importDetail")}</p>
      <Labelled label={t("suites.file")}>
        <input
          required
          type="file"
          accept=".yaml,.yml"
          className="min-w-0 file:mr-3 file:h-8 file:rounded-lg file:border file:bg-card2 file:px-3 file:font-medium"
          onChange={({ target }) => {
            setFile(target.files?.[0]);
            setNameTaken(false);
            reset();
          }}
        />
      </Labelled>
      <ProjectField value={projectId} onChange={setProjectId} />
      {isNameTaken && <Notice tone="attention" title={t("suites.replaceAsk")} detail={t("suites.replaceDetail")} />}
    </FormDialog>
  );
}

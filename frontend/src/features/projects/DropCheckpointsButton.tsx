import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button } from "~/components/ui/Button";
import { showToast } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import type { Project } from "~/lib/projects";

export function DropCheckpointsButton({ project: { id, name } }: { project: Project }): ReactNode {
  const { t } = useTranslation();
  const [isAsking, setAsking] = useState(false);
  const drop = async (): Promise<void> => {
    await call(api.DELETE("/api/projects/{id}/checkpoints", { params: { path: { id } } }));
    showToast({ title: t("checkpoints.dropped") }, 4000);
  };

  return (
    <>
      <Button variant="danger" onClick={() => setAsking(true)}>
        {t("checkpoints.drop")}
      </Button>
      {isAsking && (
        <ConfirmDialog
          label={t("checkpoints.dropAsk", { name })}
          action={t("checkpoints.drop")}
          effect={t("checkpoints.dropEffect")}
          run={drop}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}

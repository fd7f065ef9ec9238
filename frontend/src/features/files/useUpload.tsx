import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { offerUndo, reportFailure, showToast } from "~/components/ui/Toasts";
import { hasStatus } from "~/lib/api/client";
import { type FileEntry, restoreFromTrash } from "./queries";
import type { FileScope } from "./scope";
import { UploadConflictDialog } from "./UploadConflictDialog";
import { type ConflictDecision, findNameConflicts, upload } from "./upload";

interface Upload {
  send: (folder: string, files: File[]) => void;
  dialog: ReactNode;
}

export function useUpload(scope: FileScope): Upload {
  const { t } = useTranslation();
  const [conflict, setConflict] = useState<{ folder: string; files: File[]; clashes: FileEntry[] }>();

  const undo = async (trashed: string[]): Promise<void> => {
    for (const id of trashed) await restoreFromTrash(scope, id, true);
  };

  const finish = async (folder: string, files: File[], decisions: Map<string, ConflictDecision>): Promise<void> => {
    if (files.every(({ name }) => decisions.get(name) === "skip")) return setConflict(undefined);
    try {
      const { trashed } = await upload(scope, folder, files, decisions);
      setConflict(undefined);
      if (trashed.length === 0) return showToast({ title: t("files.uploaded") }, 3000);
      offerUndo(t("files.uploadedOver", { replaced: trashed.length }), () =>
        undo(trashed).catch((error: Error) => reportFailure(t("trash.notRestored"), error)),
      );
    } catch (error) {
      // Another file may have taken a name since the check.
      const clashes = hasStatus(error, 409) ? await findNameConflicts(scope, folder, files) : [];
      if (clashes.every(({ name }) => decisions.has(name))) throw error;
      setConflict({ folder, files, clashes });
    }
  };

  const begin = async (folder: string, files: File[]): Promise<void> => {
    const clashes = await findNameConflicts(scope, folder, files);
    return clashes.length > 0 ? setConflict({ folder, files, clashes }) : finish(folder, files, new Map());
  };

  return {
    send: (folder, files) =>
      void begin(folder, files).catch((error: Error) => reportFailure(t("files.notUploaded"), error)),
    dialog: conflict && (
      <UploadConflictDialog
        {...conflict}
        send={(decisions) => finish(conflict.folder, conflict.files, decisions)}
        onClose={() => setConflict(undefined)}
      />
    ),
  };
}

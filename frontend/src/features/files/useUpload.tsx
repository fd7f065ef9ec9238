import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { offerUndo, report, reportFailure } from "~/components/Toasts";
import { hasStatus } from "~/lib/api";
import { ClashDialog } from "./ClashDialog";
import { clashesOf, type Decision, type Entry, restore, upload } from "./queries";

interface Upload {
  send: (folder: string, files: File[]) => void;
  dialog: ReactNode;
}

export function useUpload(profile: string | undefined): Upload {
  const [{ t }, [asking, ask]] = [useTranslation(), useState<{ folder: string; files: File[]; clashes: Entry[] }>()];
  const undo = async (trashed: string[]): Promise<void> => {
    for (const id of trashed) await restore(profile, id, true);
  };
  const finish = async (folder: string, files: File[], decisions: Map<string, Decision>): Promise<void> => {
    const wanted = files.filter(({ name }) => decisions.get(name) !== "skip");
    if (wanted.length === 0) return ask(undefined);
    try {
      const { trashed } = await upload(profile, folder, wanted, decisions);
      ask(undefined);
      if (trashed.length === 0) return report({ title: t("files.uploaded") }, 3000);
      offerUndo(t("files.uploadedOver", { replaced: trashed.length }), () =>
        undo(trashed).catch((error: Error) => reportFailure(t("trash.notRestored"), error)),
      );
    } catch (error) {
      // A name may have been taken since it was looked at.
      const clashes = hasStatus(error, 409) ? await clashesOf(profile, folder, files) : [];
      if (clashes.every(({ name }) => decisions.has(name))) throw error;
      ask({ folder, files, clashes });
    }
  };
  const begin = async (folder: string, files: File[]): Promise<void> => {
    const clashes = await clashesOf(profile, folder, files);
    return clashes.length > 0 ? ask({ folder, files, clashes }) : finish(folder, files, new Map());
  };
  return {
    send: (folder, files) =>
      void begin(folder, files).catch((error: Error) => reportFailure(t("files.notUploaded"), error)),
    dialog: asking && (
      <ClashDialog
        {...asking}
        send={(decisions) => finish(asking.folder, asking.files, decisions)}
        onClose={() => ask(undefined)}
      />
    ),
  };
}

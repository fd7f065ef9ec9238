import { Delete02Icon, FileAddIcon, FolderAddIcon, PencilEdit01Icon, Upload04Icon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextField } from "~/components/ui/Fields";
import type { Action } from "~/components/ui/Menu";
import { offerUndo, reportFailure } from "~/components/ui/Toasts";
import { moveDrafts } from "~/lib/drafts";
import { usePerson } from "~/lib/people";
import { downloadAction } from "./downloadAction";
import { changeFiles, deleteFile, type FileEntry, restoreFromTrash } from "./queries";
import { type FileScope, fileDraftKey } from "./scope";
import { useUpload } from "./useUpload";

interface FileDialog {
  kind: "newFile" | "newFolder" | "rename" | "delete";
  path: string;
}

interface FileActions {
  inFolder: (path: string) => Action[];
  actionsFor: (entry: FileEntry) => Action[];
  send: (folder: string, files: File[]) => void;
  dialog: ReactNode;
}

/** `onOpen` keeps the open file in step with what is renamed or deleted. */
export function useFileActions(
  scope: FileScope,
  current: string | undefined,
  onOpen: (path?: string) => void,
): FileActions {
  const { t } = useTranslation();
  const { canAct } = usePerson();
  const [fileDialog, setFileDialog] = useState<FileDialog>();
  const { send, dialog: uploadDialog } = useUpload(scope);
  const containsOpenFile = (path: string): boolean => `${current}/`.startsWith(`${path}/`);

  const name = useMutation({
    mutationFn: async ([{ kind, path: from }, path]: [FileDialog, string]) => {
      if (kind === "newFolder") return changeFiles(scope, { action: "mkdir", path });
      const changed = await changeFiles(
        scope,
        kind === "newFile" ? { path, content: "", version: "" } : { action: "rename", from, to: path },
      );
      if (kind === "rename") moveDrafts(fileDraftKey(scope, from), fileDraftKey(scope, changed.path));
      if (kind === "newFile") onOpen(changed.path);
      else if (containsOpenFile(from)) onOpen(changed.path + current?.slice(from.length));
      return changed;
    },
    onSuccess: () => close(),
  });

  const close = (): void => {
    setFileDialog(undefined);
    name.reset();
  };

  const pick = (folder: string): void => {
    const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    picker.onchange = () => send(folder, [...(picker.files ?? [])]);
    picker.click();
  };

  const inFolder = (path: string): Action[] => [
    {
      label: t("files.newFile"),
      icon: FileAddIcon,
      run: () => setFileDialog({ kind: "newFile", path: path && `${path}/` }),
    },
    {
      label: t("files.newFolder"),
      icon: FolderAddIcon,
      run: () => setFileDialog({ kind: "newFolder", path: path && `${path}/` }),
    },
    { label: t("files.upload"), icon: Upload04Icon, run: () => pick(path) },
  ];

  const actionsFor = (entry: FileEntry): Action[] => {
    const { path, type } = entry;
    if (scope.at !== undefined || !canAct) return downloadAction(scope, entry);
    return [
      ...(type === "folder" ? inFolder(path) : []),
      ...downloadAction(scope, entry),
      { label: t("files.rename"), icon: PencilEdit01Icon, run: () => setFileDialog({ kind: "rename", path }) },
      {
        label: t("common.delete"),
        icon: Delete02Icon,
        danger: true,
        run: () => setFileDialog({ kind: "delete", path }),
      },
    ];
  };

  const dialogFor = (fileDialog: FileDialog): ReactNode => {
    const { kind, path } = fileDialog;
    if (kind === "delete") {
      const remove = async (): Promise<void> => {
        const [id = ""] = (await deleteFile(scope, path)).trashed;
        if (containsOpenFile(path)) onOpen();
        offerUndo(t("files.trashed", { path }), () =>
          restoreFromTrash(scope, id, false).catch((error: Error) => reportFailure(t("trash.notRestored"), error)),
        );
      };
      return (
        <ConfirmDialog
          label={t("files.deleteNamed", { name: path })}
          action={t("common.delete")}
          effect={t("files.deleteEffect")}
          run={remove}
          onClose={close}
        />
      );
    }

    return (
      <FormDialog
        label={t(`files.${kind}`)}
        action={t("common.save")}
        busy={name.isPending}
        error={name.error}
        onSubmit={(field) => name.mutate([fileDialog, field("path").trim()])}
        onClose={close}
      >
        <Labelled label={t("files.path")}>
          <TextField name="path" required defaultValue={path} className="font-mono" />
        </Labelled>
      </FormDialog>
    );
  };

  return { inFolder, actionsFor, send, dialog: fileDialog ? dialogFor(fileDialog) : uploadDialog };
}

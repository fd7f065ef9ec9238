import {
  Delete02Icon,
  Download04Icon,
  FileAddIcon,
  FolderAddIcon,
  PencilEdit01Icon,
  Upload04Icon,
} from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { FormDialog } from "~/components/Dialog";
import { Labelled, TextField } from "~/components/Fields";
import type { Action } from "~/components/Menu";
import { offerUndo, reportFailure } from "~/components/Toasts";
import { download } from "~/lib/api";
import { moveDrafts } from "~/lib/drafts";
import { changeFiles, deleteFile, downloadAddress, type Entry, restore } from "./queries";
import { useUpload } from "./useUpload";

interface Asking {
  kind: "newFile" | "newFolder" | "rename" | "delete";
  path: string;
}

interface FileActions {
  inFolder: (path: string) => Action[];
  actionsFor: (entry: Entry) => Action[];
  send: (folder: string, files: File[]) => void;
  dialog: ReactNode;
}

/** `onOpen` keeps the open file in step with what is renamed or deleted. */
export function useFileActions(
  profile: string | undefined,
  current: string | undefined,
  onOpen: (path?: string) => void,
): FileActions {
  const [{ t }, [asking, ask], { send, dialog: clashes }] = [useTranslation(), useState<Asking>(), useUpload(profile)];
  const holdsCurrent = (path: string): boolean => `${current}/`.startsWith(`${path}/`);
  const name = useMutation({
    mutationFn: async ([{ kind, path: from }, path]: [Asking, string]) => {
      if (kind === "newFolder") return changeFiles(profile, { action: "mkdir", path });
      const made = await changeFiles(
        profile,
        kind === "newFile" ? { path, content: "", version: "" } : { action: "rename", from, to: path },
      );
      if (kind === "rename") moveDrafts(`workspace/${profile}/${from}`, `workspace/${profile}/${made.path}`);
      if (kind === "newFile") onOpen(made.path);
      else if (holdsCurrent(from)) onOpen(made.path + current?.slice(from.length));
      return made;
    },
    onSuccess: () => close(),
  });
  const close = (): void => {
    ask(undefined);
    name.reset();
  };
  const pick = (folder: string): void => {
    const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    picker.onchange = () => send(folder, [...(picker.files ?? [])]);
    picker.click();
  };
  const inFolder = (path: string): Action[] => [
    { label: t("files.newFile"), icon: FileAddIcon, run: () => ask({ kind: "newFile", path: path && `${path}/` }) },
    {
      label: t("files.newFolder"),
      icon: FolderAddIcon,
      run: () => ask({ kind: "newFolder", path: path && `${path}/` }),
    },
    { label: t("files.upload"), icon: Upload04Icon, run: () => pick(path) },
  ];
  const actionsFor = ({ path, name, type }: Entry): Action[] => [
    ...(type === "folder"
      ? inFolder(path)
      : [
          {
            label: t("files.download"),
            icon: Download04Icon,
            run: () => download(name, downloadAddress(profile, path)),
          },
        ]),
    { label: t("files.rename"), icon: PencilEdit01Icon, run: () => ask({ kind: "rename", path }) },
    { label: t("common.delete"), icon: Delete02Icon, danger: true, run: () => ask({ kind: "delete", path }) },
  ];
  const dialogFor = (asking: Asking): ReactNode => {
    const { kind, path } = asking;
    if (kind === "delete") {
      const remove = async (): Promise<void> => {
        const [id = ""] = (await deleteFile(profile, path)).trashed;
        if (holdsCurrent(path)) onOpen();
        offerUndo(t("files.trashed", { path }), () =>
          restore(profile, id, false).catch((error: Error) => reportFailure(t("trash.notRestored"), error)),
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
        onSubmit={(field) => name.mutate([asking, field("path").trim()])}
        onClose={close}
      >
        <Labelled label={t("files.path")}>
          <TextField name="path" required defaultValue={path} className="font-mono" />
        </Labelled>
      </FormDialog>
    );
  };
  return { inFolder, actionsFor, send, dialog: asking ? dialogFor(asking) : clashes };
}

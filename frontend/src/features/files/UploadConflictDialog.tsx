import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { formatDateTime, formatSize } from "~/lib/format";
import type { FileEntry } from "./queries";
import type { ConflictDecision } from "./upload";

const DECISIONS = ["skip", "keepBoth", "overwrite"] as const;

interface Props {
  files: File[];
  /** The existing entries that have the same names. */
  clashes: FileEntry[];
  send: (decisions: Map<string, ConflictDecision>) => Promise<unknown>;
  onClose: () => void;
}

export function UploadConflictDialog({ files, clashes, send, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const [chosen, setChosen] = useState(new Map<string, ConflictDecision>());
  const decisions = new Map(clashes.map(({ name }) => [name, chosen.get(name) ?? "keepBoth"]));
  const { mutate, isPending, error } = useMutation({ mutationFn: () => send(decisions) });

  const row = ({ name, type, size, modifiedAt }: FileEntry): ReactNode => (
    <li key={name} className="grid grid-cols-1 justify-items-start gap-1">
      <code className="wrap-anywhere">{name}</code>
      <p className="text-muted text-xs">
        {t(type === "folder" ? "files.clash.folder" : "files.clash.file", {
          old: formatSize(size),
          when: formatDateTime(modifiedAt),
          size: formatSize(files.find((file) => file.name === name)?.size ?? 0),
        })}
      </p>
      <SegmentedControl
        label={name}
        choices={DECISIONS.filter((id) => id !== "overwrite" || type !== "folder").map((id) => [
          id,
          t(`files.clash.${id}`),
        ])}
        value={decisions.get(name) ?? "keepBoth"}
        onChange={(decision) => setChosen(new Map(chosen).set(name, decision))}
      />
    </li>
  );

  return (
    <FormDialog
      label={t("files.clash.title", { taken: clashes.length, all: files.length })}
      action={t("files.upload")}
      busy={isPending}
      error={error}
      onSubmit={() => mutate()}
      onClose={onClose}
    >
      <p className="text-muted">{t("files.clash.lead")}</p>
      <ul className="grid grid-cols-1 gap-4">{clashes.map(row)}</ul>
    </FormDialog>
  );
}

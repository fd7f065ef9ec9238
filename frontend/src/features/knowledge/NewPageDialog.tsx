import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextField } from "~/components/ui/Fields";
import { writePage } from "./queries";

interface Props {
  profile?: string;
  onCreated: (path: string) => void;
  onClose: () => void;
}

export function NewPageDialog({ profile, onCreated, onClose }: Props): ReactNode {
  const { t } = useTranslation();

  const create = useMutation({
    mutationFn: async (name: string) => {
      const parts = name.split("/").map((part) => part.trim());
      const joined = parts.filter((part) => part && part !== ".").join("/");
      const path = `${joined.replace(/\.md$/i, "")}.md`;
      await writePage(profile, { path, content: "" });
      return path;
    },
    onSuccess: onCreated,
  });

  return (
    <FormDialog
      label={t("knowledge.new")}
      action={t("knowledge.create")}
      busy={create.isPending}
      error={create.error}
      onSubmit={(field) => create.mutate(field("name"))}
      onClose={onClose}
    >
      <Labelled label={t("knowledge.name")}>
        <TextField name="name" required />
      </Labelled>
    </FormDialog>
  );
}

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/Dialog";
import { Labelled, TextField } from "~/components/Fields";
import { writePage } from "./queries";

interface Props {
  profile?: string;
  onMade: (path: string) => void;
  onClose: () => void;
}

export function NewPageDialog({ profile, onMade, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const make = useMutation({
    mutationFn: async (name: string) => {
      const parts = name.split("/").map((part) => part.trim());
      const path = `${parts
        .filter((part) => part && part !== ".")
        .join("/")
        .replace(/\.md$/i, "")}.md`;
      await writePage(profile, { path, content: "" });
      return path;
    },
    onSuccess: onMade,
  });
  return (
    <FormDialog
      label={t("knowledge.new")}
      action={t("knowledge.create")}
      busy={make.isPending}
      error={make.error}
      onSubmit={(field) => make.mutate(field("name"))}
      onClose={onClose}
    >
      <Labelled label={t("knowledge.name")}>
        <TextField name="name" required />
      </Labelled>
    </FormDialog>
  );
}

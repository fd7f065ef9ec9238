import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea, TextField } from "~/components/ui/Fields";
import { showToast } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { type SaveRequest, useForm } from "~/lib/form";
import type { Snippet } from "./queries";
import { variablesIn } from "./variables";

interface Props {
  snippet?: Snippet;
  isGone?: boolean;
  /** The message that a new snippet is made from. */
  message?: { chat: string; text: string };
  onClose: () => void;
}

export function SnippetDialog({ snippet, isGone, message, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const create = ({ values, headers }: SaveRequest<{ name: string; text: string }>) =>
    call(api.POST("/api/snippets", { headers, body: values }));

  const form = useForm({
    draft: message ? `snippet/from/${message.chat}` : `snippet/${snippet?.id ?? "new"}`,
    about: message?.chat,
    saved: { name: snippet?.name ?? "", text: snippet?.text ?? message?.text ?? "" },
    version: snippet?.version,
    isGone,
    saveAsNew: create,
    save: (request) => {
      if (!snippet) return create(request);
      const { changes, version, headers } = request;
      const params = { path: { id: snippet.id } };
      return call(api.PATCH("/api/snippets/{id}", { params, headers, body: { ...changes, version } }));
    },
    onSaved: () => {
      if (message) showToast({ title: t("snippets.saved"), detail: t("snippets.savedDetail") }, 5000);
      onClose();
    },
    describe: (field) => ({ label: t(`snippets.${field}`) }),
  });

  const variables = variablesIn(form.values.text);

  return (
    <FormDialog
      label={t(snippet ? "snippets.edit" : "snippets.new")}
      action={t("common.save")}
      form={form}
      onClose={onClose}
    >
      <Labelled label={t("snippets.name")}>
        <TextField required autoComplete="off" {...form.bind("name")} />
      </Labelled>
      <Labelled label={t("snippets.text")}>
        <TextArea required rows={8} dir="auto" {...form.bind("text")} />
      </Labelled>
      <p className="wrap-anywhere -mt-2 text-muted text-xs">
        {variables.length > 0
          ? t("snippets.asksFor", { names: variables.join(", ") })
          : t("snippets.variableHint", { example: "{{topic}}" })}
      </p>
    </FormDialog>
  );
}

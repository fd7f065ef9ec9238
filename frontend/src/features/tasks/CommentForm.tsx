import { type ReactNode, useRef } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormError, submitHandler, TextArea } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { editsSaved } from "./saveField";

interface Props {
  id: string;
  /** The agent that a comment can be sent to now. */
  runner: string | undefined;
}

export function CommentForm({ id, runner }: Props): ReactNode {
  const { t } = useTranslation();
  const sendBack = useRef(false);
  const form = useForm({
    draft: `comment/${id}`,
    about: id,
    saved: { text: "" },
    save: async ({ values, headers }) => {
      const body = { ...values, sendBack: sendBack.current };
      if (body.sendBack) await editsSaved(id);
      return call(api.POST("/api/tasks/{id}/comments", { params: { path: { id } }, headers, body }));
    },
  });
  const isBlocked = form.busy || !form.values.text.trim();
  const submit = (toAgent: boolean): void => {
    if (isBlocked) return;
    sendBack.current = toAgent;
    form.submit();
  };

  return (
    <form className="grid grid-cols-1 gap-2" onSubmit={submitHandler(() => submit(false))}>
      <TextArea
        {...form.bind("text")}
        aria-label={t("board.comments.write")}
        placeholder={t("board.comments.write")}
        className="field-sizing-content max-h-64 min-h-16"
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(false);
        }}
      />
      <FormError>{form.error?.message}</FormError>
      <div className="flex flex-wrap justify-end gap-2">
        {runner && (
          <Button disabled={isBlocked} onClick={() => submit(true)}>
            {t("board.comments.send", { name: runner })}
          </Button>
        )}
        <Button type="submit" disabled={isBlocked}>
          {t("board.comments.add")}
        </Button>
      </div>
    </form>
  );
}

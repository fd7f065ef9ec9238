import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { AnswerButton } from "~/components/domain/AnswerButton";
import { Button } from "~/components/ui/Button";
import { FormError, submitHandler, TextArea } from "~/components/ui/Fields";
import { offerUndo, reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { SHORTCUTS } from "~/lib/shortcuts";
import type { Column } from "./queries";
import { editsSaved } from "./saveField";

interface Props {
  id: string;
  canAccept: boolean;
  /** False for a card that no agent has worked on. */
  canRequestChanges: boolean;
}

/** Accepts a card's result, or sends it back. Place it in a row that wraps. */
export function ReviewActions({ id, canAccept, canRequestChanges }: Props): ReactNode {
  const { t } = useTranslation();
  const [isOpened, setOpened] = useState(false);
  const params = { path: { id } };
  const moveTo = (column: Column): Promise<unknown> =>
    call(api.POST("/api/tasks/{id}/move", { params, body: { column } }));

  const accept = useMutation({
    mutationFn: () => editsSaved(id).then(() => moveTo("done")),
    onSuccess: () =>
      offerUndo(t("tasks.accepted"), () =>
        moveTo("review").catch((error) => reportFailure(t("tasks.notMoved"), error)),
      ),
    onError: (error) => reportFailure(t("tasks.notMoved"), error),
  });
  const form = useForm({
    draft: `changes/${id}`,
    about: id,
    saved: { message: "" },
    save: ({ values: body, headers }) => call(api.POST("/api/tasks/{id}/request-changes", { params, headers, body })),
    onSaved: () => setOpened(false),
  });
  const cancel = (): void => {
    form.discard();
    setOpened(false);
  };

  if (canRequestChanges && (isOpened || form.isChanged)) {
    return (
      <form className="flex basis-full flex-wrap gap-2" onSubmit={submitHandler(() => form.submit())}>
        <TextArea
          {...form.bind("message")}
          required
          autoFocus={isOpened}
          aria-label={t("tasks.whatToChange")}
          placeholder={t("tasks.whatToChange")}
          className="field-sizing-content max-h-64 min-h-16 basis-full"
          onFocus={() => setOpened(true)}
          onBlur={() => setOpened(false)}
          onKeyDown={(event) => {
            if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
          }}
        />
        <div className="basis-full empty:hidden">
          <FormError>{form.error?.message}</FormError>
        </div>
        {/* The field keeps the focus, because an empty form closes when it loses it. */}
        <Button type="submit" variant="attention" disabled={form.busy} onMouseDown={(event) => event.preventDefault()}>
          {t("tasks.sendBack")}
        </Button>
        <Button onClick={cancel} onMouseDown={(event) => event.preventDefault()}>
          {t("common.cancel")}
        </Button>
      </form>
    );
  }

  return (
    <>
      {canAccept && (
        <AnswerButton
          keys={SHORTCUTS.inbox.accept}
          variant="attention"
          disabled={accept.isPending}
          onClick={() => accept.mutate()}
        >
          {t("tasks.accept")}
        </AnswerButton>
      )}
      {canRequestChanges && (
        <AnswerButton keys={SHORTCUTS.inbox.requestChanges} onClick={() => setOpened(true)}>
          {t("tasks.requestChanges")}
        </AnswerButton>
      )}
    </>
  );
}

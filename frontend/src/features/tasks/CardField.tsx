import clsx from "clsx";
import { type ReactNode, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import { describeMode } from "~/components/domain/ModeSelect";
import { Button } from "~/components/ui/Button";
import { FormProblems } from "~/components/ui/FormNotices";
import { reportFailure } from "~/components/ui/Toasts";
import { type Form, useForm } from "~/lib/form";
import { useProject } from "~/lib/projects";
import type { MaybeDeleted } from "~/lib/useEditedItem";
import { type CardValues, valuesOf } from "./cardValues";
import type { Task } from "./queries";
import { fieldDraftKey, saveField } from "./saveField";

interface Props {
  task: MaybeDeleted<Task>;
  field: keyof CardValues;
  readOnly: boolean;
  className?: string;
  onSaved?: () => void;
  children: (form: Form<CardValues>) => ReactNode;
}

/** One field of a card, with a draft of its own. It is saved on Enter, when the focus leaves it, or when a choice is made. */
export function CardField({ task, field, readOnly, className, onSaved, children }: Props): ReactNode {
  const { t } = useTranslation();
  const saved = valuesOf(task);
  const isShown = useRef(false);
  useEffect(() => {
    isShown.current = true;
    return () => {
      isShown.current = false;
    };
  }, []);

  const texts = {
    column: t(`tasks.columns.${saved.column}`),
    priority: t(`tasks.priorities.${saved.priority}`),
    projectId: useProject(saved.projectId)?.name ?? t("projects.none"),
    worktree: t(saved.worktree === false ? "forms.off" : "forms.on"),
  };
  const form = useForm({
    // The past has a key of its own, so that it does not show the present's draft.
    draft: readOnly ? "task/past" : fieldDraftKey(task.id, field),
    about: task.id,
    saved,
    version: task.version,
    save: ({ values, headers }) =>
      saveField(task, field, values[field], headers).catch((error: Error) => {
        if (!isShown.current) reportFailure(t("tasks.notSaved"), error);
        throw error;
      }),
    onSaved,
    describe: () =>
      field === "mode"
        ? describeMode(saved.mode)
        : { label: t(`tasks.fields.${field}`), text: texts[field as keyof typeof texts] },
  });

  const save = (): void => {
    if (!readOnly && !task.isGone) form.submit();
  };
  const conflicts = form.conflicts.map((conflict) => ({
    ...conflict,
    resolve: (winner: "mine" | "theirs") => {
      conflict.resolve(winner);
      save();
    },
  }));
  const isWaiting = form.isChanged && conflicts.length === 0 && !task.isGone && (form.isRestored || !!form.error);

  return (
    <div className={clsx("grid min-w-0 grid-cols-1 content-start gap-2", className)}>
      <fieldset
        disabled={readOnly}
        className="grid min-w-0 grid-cols-1"
        onBlur={({ target }) => {
          if (target.matches("input:not([type=checkbox]), textarea")) save();
        }}
        onChange={({ target }) => {
          if (target.matches("select, [type=checkbox]")) save();
        }}
        onKeyDown={(event) => {
          const isNewLine = field === "description" && !event.ctrlKey && !event.metaKey;
          const isField = event.target instanceof Element && event.target.matches("input, textarea");
          if (event.key !== "Enter" || isNewLine || !isField) return;
          event.preventDefault();
          save();
        }}
      >
        {children(form)}
      </fieldset>
      <FormProblems form={{ ...form, conflicts }} />
      {isWaiting && (
        <div role="status" className="flex flex-wrap items-center gap-2 text-muted text-xs">
          <p className="mr-auto">{t("forms.restored")}</p>
          <Button variant="quiet" onClick={form.discard}>
            {t("forms.discard")}
          </Button>
          <Button onClick={save}>{t("common.save")}</Button>
        </div>
      )}
    </div>
  );
}

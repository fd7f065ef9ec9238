import { Cancel01Icon, Link01Icon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Markdown } from "~/components/markdown/Markdown";
import { Button, IconButton } from "~/components/ui/Button";
import { Dialog } from "~/components/ui/Dialog";
import { FormError, Labelled, TextArea } from "~/components/ui/Fields";
import { Icon } from "~/components/ui/Icon";
import { DiscardQuestion } from "~/components/ui/LeaveGuard";
import { Notice } from "~/components/ui/Notice";
import { api, call } from "~/lib/api/client";
import { draftKeys, dropDraft } from "~/lib/drafts";
import { draftedChanges, type Form } from "~/lib/form";
import { useProject, useProjectChoices } from "~/lib/projects";
import type { MaybeDeleted } from "~/lib/useEditedItem";
import { CardAttachments } from "./CardAttachments";
import { CardChecklist } from "./CardChecklist";
import { CardControl, PROPERTIES } from "./CardControl";
import { CardDependencies } from "./CardDependencies";
import { CardField } from "./CardField";
import { CardPlaceControl, PLACE_FIELDS } from "./CardPlaceControl";
import { type CardValues, fieldsOf, valuesOf } from "./cardValues";
import type { Task } from "./queries";

interface Props {
  task: MaybeDeleted<Task>;
  readOnly: boolean;
  agentNames: string[];
  /** Its state, what it waits for, and its result. */
  activity: ReactNode;
  /** Its comments, and all else that has happened to it. */
  feed: ReactNode;
  /** How many cards wait for it. */
  dependentCount: number;
  onClose: () => void;
}

/** An open card. Its result comes first, and each field is edited where it stands. */
export function CardPanel({ task, readOnly, agentNames, activity, feed, dependentCount, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const [isEditingDescription, setEditingDescription] = useState(false);
  const [isConfirming, setConfirming] = useState(false);
  const [isAskingToDiscard, setAskingToDiscard] = useState(false);
  const offered = {
    projectId: useProjectChoices(task.projectId).length > 0,
    worktree: useProject(task.projectId)?.isRepository,
  };
  const placeFields = PLACE_FIELDS.filter((field) => offered[field]);
  const drafts = (): string[] => draftKeys(`task/${task.id}/`);

  const leave = (): void => {
    for (const key of drafts()) dropDraft(key);
    onClose();
  };
  const remove = useMutation({
    mutationFn: () => call(api.DELETE("/api/tasks/{id}", { params: { path: { id: task.id } } })),
    onSuccess: leave,
  });
  const saveAsNew = useMutation({
    mutationFn: () => {
      const saved = valuesOf(task);
      const values: CardValues = Object.assign({}, saved, ...drafts().map((key) => draftedChanges(key, saved)));
      return call(api.POST("/api/tasks", { body: fieldsOf(values) }));
    },
    onSuccess: leave,
  });
  const close = (): void => {
    // A deleted card cannot be opened again, so its drafts would be out of reach.
    if (task.isGone && drafts().length > 0) {
      setAskingToDiscard(true);
      return;
    }
    // Leaving a field saves it.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    onClose();
  };

  const description = (form: Form<CardValues>): ReactNode =>
    isEditingDescription || form.isChanged || !form.values.description ? (
      <Labelled label={t("tasks.fields.description")}>
        <TextArea
          autoFocus={isEditingDescription}
          className="field-sizing-content min-h-16"
          onFocus={() => setEditingDescription(true)}
          {...form.bind("description")}
        />
      </Labelled>
    ) : (
      <>
        <div className="flex items-center justify-between text-muted">
          {t("tasks.description")}
          {!readOnly && (
            <Button variant="quiet" onClick={() => setEditingDescription(true)}>
              {t("tasks.editDescription")}
            </Button>
          )}
        </div>
        <Markdown text={form.values.description} streaming={false} />
      </>
    );

  return (
    <Dialog label={t("tasks.card")} placement="sheet" onClose={close}>
      <IconButton
        icon={Cancel01Icon}
        label={t("common.close")}
        className="absolute top-3 right-3 z-1 bg-card"
        onClick={close}
      />
      <div className="relative grid grid-cols-1 gap-4 overflow-y-auto p-4 sm:px-6">
        <CardField task={task} field="title" readOnly={readOnly} className="mr-10">
          {(form) => (
            <textarea
              {...form.bind("title")}
              rows={1}
              aria-label={t("tasks.fields.title")}
              className="field-sizing-content -mx-2 resize-none rounded-lg px-2 py-0.5 font-heading font-semibold text-lg enabled:hover:bg-hover"
            />
          )}
        </CardField>
        {task.isGone && !remove.isPending ? (
          <Notice
            tone="error"
            title={t("forms.gone")}
            detail={saveAsNew.error?.message ?? t("forms.goneDetail")}
            actions={
              <Button disabled={saveAsNew.isPending} onClick={() => saveAsNew.mutate()}>
                {t("forms.saveAsNew")}
              </Button>
            }
          />
        ) : (
          activity
        )}
        <CardField task={task} field="description" readOnly={readOnly} onSaved={() => setEditingDescription(false)}>
          {description}
        </CardField>
        <div className="grid grid-cols-2 gap-3 border-line-subtle border-t pt-4 max-sm:*:nth-[n+5]:col-span-2 *:last:col-span-2">
          {PROPERTIES.map((field) => (
            <CardField key={field} task={task} field={field} readOnly={readOnly}>
              {(form) => <CardControl field={field} form={form} agentNames={agentNames} />}
            </CardField>
          ))}
        </div>
        {placeFields.map((field) => (
          <CardField key={field} task={task} field={field} readOnly={readOnly}>
            {(form) => <CardPlaceControl field={field} form={form} />}
          </CardField>
        ))}
        {task.sourceLinks.map((link) => (
          <a
            key={link}
            href={/^https?:/i.test(link) ? link : undefined}
            target="_blank"
            rel="noreferrer"
            className="flex items-center gap-2 text-link text-xs underline"
          >
            <Icon icon={Link01Icon} size={14} />
            <span className="truncate">{link}</span>
          </a>
        ))}
        {!task.isGone && (
          <div className="grid grid-cols-1 gap-4 border-line-subtle border-t pt-4 empty:hidden">
            <CardChecklist task={task} readOnly={readOnly} />
            <CardDependencies task={task} readOnly={readOnly} />
            <CardAttachments task={task} readOnly={readOnly} />
          </div>
        )}
        {!task.isGone && feed}
        <FormError>{remove.error?.message}</FormError>
        {!readOnly && !task.isGone && (
          <div className="flex items-center justify-between gap-4">
            <p role="status" className="text-muted text-xs">
              {isConfirming && dependentCount > 0
                ? t("board.dependencies.beforeDelete", { count: dependentCount })
                : t("tasks.savesItself")}
            </p>
            <Button
              ignoreDoubleClick
              variant="danger"
              onClick={() => (isConfirming ? remove.mutate() : setConfirming(true))}
            >
              {t(isConfirming ? "tasks.confirmDelete" : "common.delete")}
            </Button>
          </div>
        )}
      </div>
      {isAskingToDiscard && <DiscardQuestion onStay={() => setAskingToDiscard(false)} onDiscard={leave} />}
    </Dialog>
  );
}

import { Cancel01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Markdown } from "~/components/markdown/Markdown";
import { Button, IconButton } from "~/components/ui/Button";
import { Dialog } from "~/components/ui/Dialog";
import { FormError, submitHandler, TextArea } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { api, call, type Schemas } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { useForm } from "~/lib/form";
import { formatDateTime } from "~/lib/format";
import { ProfileChoice } from "./ProfileChoice";
import { cardQuery } from "./queries";
import { statusName } from "./statusName";

/** Each move, with the statuses from which Hermes allows it. */
const MOVES = [
  ["promote", ["todo"]],
  ["unblock", ["blocked", "scheduled"]],
  ["block", ["ready", "running"]],
  ["complete", ["ready", "running", "blocked"]],
] as const;

interface Props {
  board: string;
  id: string;
  profiles: string[];
  readOnly: boolean;
  onClose: () => void;
}

function Details({
  board,
  id,
  profiles,
  readOnly,
  onClose,
  details,
}: Props & { details: Schemas["KanbanCardDetails"] }): ReactNode {
  const { t } = useTranslation();
  const { card, description, result, dependsOn, comments } = details;
  const [isArchiving, setArchiving] = useState(false);
  const send = async (body: Schemas["KanbanChange"], headers?: Record<string, string>): Promise<void> => {
    await call(api.POST("/api/hermes-boards/{board}/cards/{id}", { params: { path: { board, id } }, headers, body }));
    await refresh(cardQuery(board, id).queryKey);
  };
  const change = useMutation({ mutationFn: (body: Schemas["KanbanChange"]) => send(body) });
  const form = useForm({
    draft: `hermes-comment/${board}/${id}`,
    saved: { text: "" },
    save: ({ values, headers }) => send({ action: "comment", ...values }, headers),
  });
  const canChange = !readOnly && card.status !== "archived";

  return (
    <div className="grid grid-cols-1 gap-4 overflow-y-auto p-4 sm:px-6">
      <div className="mr-10">
        <h2 className="wrap-anywhere font-heading font-semibold text-lg">{card.title}</h2>
        <p className="text-muted">
          {statusName(card.status)} · <span className="font-mono text-xs">{id}</span>
        </p>
      </div>
      {canChange && (
        <fieldset disabled={change.isPending} className="flex min-w-0 flex-wrap gap-2">
          {MOVES.filter(([, from]) => from.some((status) => status === card.status)).map(([action]) => (
            <Button key={action} ignoreDoubleClick onClick={() => change.mutate({ action })}>
              {t(`hermesBoards.actions.${action}`)}
            </Button>
          ))}
          <Button variant="danger" className="ml-auto" onClick={() => setArchiving(true)}>
            {t("hermesBoards.actions.archive")}
          </Button>
        </fieldset>
      )}
      <FormError>{change.error?.message}</FormError>
      {result && (
        <section aria-label={t("tasks.result")} className="rounded-lg border border-line-subtle bg-bg p-4">
          <h3 className="mb-1 text-muted text-xs">{t("tasks.result")}</h3>
          <Markdown text={result} streaming={false} />
        </section>
      )}
      {description && <Markdown text={description} streaming={false} />}
      <ProfileChoice
        profiles={profiles}
        value={card.assignee ?? ""}
        disabled={!canChange || change.isPending}
        onChange={(assignee) => change.mutate({ action: "assign", assignee })}
      />
      {dependsOn.length > 0 && (
        <section aria-label={t("board.dependencies.title")}>
          <h3 className="text-muted">{t("board.dependencies.title")}</h3>
          {dependsOn.map((other) => (
            <p key={other.id} className="truncate">
              {other.title} <span className="text-muted text-xs">{statusName(other.status)}</span>
            </p>
          ))}
        </section>
      )}
      <section
        aria-label={t("board.feed.comments")}
        className="grid grid-cols-1 gap-2 border-line-subtle border-t pt-4 empty:hidden"
      >
        {comments.map((comment) => (
          <div key={comment.id} className="rounded-lg border border-line-subtle bg-bg px-3 py-2">
            <p className="truncate text-muted text-xs">{`${comment.author} · ${formatDateTime(comment.createdAt)}`}</p>
            <Markdown text={comment.text} streaming={false} />
          </div>
        ))}
        {canChange && (
          <form className="grid grid-cols-1 gap-2" onSubmit={submitHandler(() => form.submit())}>
            <TextArea
              {...form.bind("text")}
              required
              aria-label={t("board.comments.write")}
              placeholder={t("board.comments.write")}
              className="field-sizing-content max-h-64 min-h-16"
            />
            <FormError>{form.error?.message}</FormError>
            <Button type="submit" className="justify-self-end" disabled={form.busy}>
              {t("board.comments.add")}
            </Button>
          </form>
        )}
      </section>
      {isArchiving && (
        <ConfirmDialog
          label={t("hermesBoards.archive")}
          action={t("hermesBoards.actions.archive")}
          effect={t("hermesBoards.archiveEffect")}
          run={() => send({ action: "archive" }).then(onClose)}
          onClose={() => setArchiving(false)}
        />
      )}
    </div>
  );
}

export function KanbanCardPanel(props: Props): ReactNode {
  const { t } = useTranslation();
  const query = useQuery(cardQuery(props.board, props.id));
  return (
    <Dialog label={t("tasks.card")} placement="sheet" onClose={props.onClose}>
      <IconButton
        icon={Cancel01Icon}
        label={t("common.close")}
        className="absolute top-3 right-3 z-1 bg-card"
        onClick={props.onClose}
      />
      <QueryState query={query}>{(details) => <Details {...props} details={details} />}</QueryState>
    </Dialog>
  );
}

import { Bug01Icon, Copy01Icon, PencilEdit02Icon, RefreshIcon } from "@hugeicons/core-free-icons";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { copy } from "~/components/CopyButton";
import { FormDialog } from "~/components/Dialog";
import { TextArea } from "~/components/Fields";
import { MenuButton } from "~/components/Menu";
import type { Turn } from "./queries";
import { useFork } from "./useFork";

/** `session` is the one on screen, which for an inherited turn is not the turn's own. */
export function TurnMenu({ session, turn: { run, text } }: { session: string; turn: Turn }): ReactNode {
  const [{ t }, navigate, fork] = [useTranslation(), useNavigate(), useFork(session)];
  const [editing, setEditing] = useState(false);
  const debug = () =>
    navigate({
      to: "/chat/$sessionKey/debug",
      params: { sessionKey: run.sessionKey },
      search: { event: run.position },
    });
  const actions = [
    { label: t("forks.regenerate"), icon: RefreshIcon, run: () => fork.mutate({ redoRunId: run.id }) },
    { label: t("forks.edit"), icon: PencilEdit02Icon, run: () => setEditing(true) },
    { label: t("chat.copyPrompt"), icon: Copy01Icon, run: () => copy(text) },
    { label: t("debugger.open"), icon: Bug01Icon, run: debug },
  ];
  return (
    <>
      <MenuButton label={t("forks.turnActions")} actions={actions} />
      {editing && (
        <FormDialog
          label={t("forks.edit")}
          action={t("chat.send")}
          busy={fork.isPending}
          onSubmit={(field) => fork.mutate({ redoRunId: run.id, message: field("message") })}
          onClose={() => setEditing(false)}
        >
          <TextArea name="message" aria-label={t("forks.newText")} rows={6} defaultValue={text} />
          <p className="text-muted">{t("forks.editEffect")}</p>
        </FormDialog>
      )}
    </>
  );
}

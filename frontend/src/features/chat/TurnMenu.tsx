import { Bug01Icon, Copy01Icon, PencilEdit02Icon, QuoteDownIcon, RefreshIcon } from "@hugeicons/core-free-icons";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, use, useState } from "react";
import { useTranslation } from "react-i18next";
import { copy } from "~/components/ui/CopyButton";
import { MenuButton } from "~/components/ui/Menu";
import { quoteInComposer } from "./drafts";
import type { Turn } from "./queries";
import { ResendDialog } from "./ResendDialog";
import { TranscriptContext } from "./transcriptContext";
import { answerText } from "./turnSteps";
import { useFork } from "./useFork";

/** `session` is the session on screen. In a fork, an inherited turn belongs to the parent session instead. */
export function TurnMenu({ session, turn }: { session: string; turn: Turn }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const fork = useFork(session);
  const { run, text } = turn;
  const [editing, setEditing] = useState(false);

  const debug = () =>
    navigate({
      to: "/chat/$sessionKey/debug",
      params: { sessionKey: run.sessionKey },
      search: { event: run.position },
    });

  const { hasComposer } = use(TranscriptContext);
  const quoteAction = (label: string, quoted: string) =>
    hasComposer && quoted ? [{ label, icon: QuoteDownIcon, run: () => quoteInComposer(session, quoted) }] : [];

  const actions = [
    { label: t("forks.regenerate"), icon: RefreshIcon, run: () => fork.mutate({ redoRunId: run.id }) },
    { label: t("forks.edit"), icon: PencilEdit02Icon, run: () => setEditing(true) },
    ...quoteAction(t("chat.quoteReply"), answerText(turn)),
    ...quoteAction(t("chat.quotePrompt"), text),
    { label: t("chat.copyPrompt"), icon: Copy01Icon, run: () => copy(text) },
    { label: t("debugger.open"), icon: Bug01Icon, run: debug },
  ];

  return (
    <>
      <MenuButton label={t("forks.turnActions")} actions={actions} />
      {editing && <ResendDialog session={session} turn={turn} onClose={() => setEditing(false)} />}
    </>
  );
}

import {
  Backward02Icon,
  Bug01Icon,
  Calendar03Icon,
  Copy01Icon,
  Download04Icon,
  GitBranchIcon,
  PencilEdit02Icon,
  QuoteDownIcon,
  RefreshIcon,
  ReplayIcon,
  ShuffleIcon,
  TestTube01Icon,
} from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, use, useState } from "react";
import { useTranslation } from "react-i18next";
import { downloadReceipt } from "~/components/domain/downloadReceipt";
import { IconButton } from "~/components/ui/Button";
import { copy } from "~/components/ui/CopyButton";
import { MenuButton } from "~/components/ui/Menu";
import { reportFailure } from "~/components/ui/Toasts";
import { lazyComponent } from "~/lib/lazyComponent";
import { useChatRights } from "~/lib/sharing";
import { quoteInComposer } from "./drafts";
import type { Turn } from "./queries";
import { TranscriptContext } from "./transcriptContext";
import { answerText } from "./turnSteps";
import { useFork } from "./useFork";
import { useRewindOffer } from "./useRewindOffer";
import { useVersions } from "./useVersions";

const RewindTurnDialog = lazyComponent(async () => (await import("./RewindTurnDialog")).RewindTurnDialog);

type ModelChoice = { backendOverride?: string; model?: string };

interface Props {
  /** The session on screen. In a fork, an inherited turn belongs to the parent session instead. */
  session: string;
  turn: Turn;
  onEdit: () => void;
}

/** What can be done with a turn that has ended. */
export function TurnMenu({ session, turn, onEdit }: Props): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { composer, controls, isReadOnly } = use(TranscriptContext);
  const [retryButton, setRetryButton] = useState<HTMLElement>();
  const fork = useFork(session);
  const { redo } = useVersions(session, turn);
  const [isRewinding, setRewinding] = useState(false);
  const rewind = useRewindOffer(session, turn);
  const resend = useMutation({
    mutationFn: ({ choice, rewinds }: { choice: ModelChoice; rewinds: boolean }) => redo(choice, rewinds),
    onError: (error) => reportFailure(t("versions.notMade"), error),
  });
  const regenerate = (choice: ModelChoice): void => rewind.offer((rewinds) => resend.mutate({ choice, rewinds }));
  const isRegenerating = resend.isPending || rewind.isChecking;
  const { run } = turn;
  const hasMessage = !turn.room?.isHandedOver;
  const text = hasMessage ? turn.text : "";
  const answer = answerText(turn);
  // An inherited turn is rated and replayed in the chat that it came from.
  const testing = useChatRights(run.sessionKey).canTakePart ? controls : undefined;
  const [testDialog, setTestDialog] = useState<"replay" | "save">();
  const closeTestDialog = (): void => setTestDialog(undefined);

  const debug = () =>
    navigate({
      to: "/chat/$sessionKey/debug",
      params: { sessionKey: run.sessionKey },
      search: { event: run.position },
    });

  const schedule = () => navigate({ to: "/jobs", search: { from: run.sessionKey, turn: run.id } });

  const quoteAction = (label: string, quoted: string) =>
    composer && quoted ? [{ label, icon: QuoteDownIcon, run: () => quoteInComposer(composer, quoted) }] : [];

  const readerActions = [
    { label: t("debugger.open"), icon: Bug01Icon, run: debug },
    { label: t("receipts.download"), icon: Download04Icon, run: () => downloadReceipt({ runId: run.id }) },
  ];
  if (isReadOnly) return <MenuButton label={t("forks.turnActions")} actions={readerActions} />;

  const testActions = [
    { label: t("replays.open"), icon: ReplayIcon, run: () => setTestDialog("replay") },
    { label: t("saveAsTest.title"), icon: TestTube01Icon, run: () => setTestDialog("save") },
  ];

  const actions = [
    ...(hasMessage ? [{ label: t("forks.edit"), icon: PencilEdit02Icon, run: onEdit }] : []),
    ...quoteAction(t("chat.quoteReply"), answer),
    ...quoteAction(t("chat.quotePrompt"), text),
    ...(hasMessage ? [{ label: t("chat.copyPrompt"), icon: Copy01Icon, run: () => copy(text) }] : []),
    ...(text.trim() ? [{ label: t("chat.schedule"), icon: Calendar03Icon, run: schedule }] : []),
    { label: t("forks.again"), icon: GitBranchIcon, run: () => fork.mutate({ redoRunId: run.id }) },
    { label: t("rewind.beforeTurn"), icon: Backward02Icon, run: () => setRewinding(true) },
    ...(testing ? testActions : []),
    ...readerActions,
  ];

  return (
    <>
      {controls && answer && <controls.ReadAloud id={run.id} markdown={answer} />}
      <IconButton
        icon={RefreshIcon}
        label={t("forks.regenerate")}
        disabled={isRegenerating}
        onClick={() => regenerate({})}
      />
      {controls && (
        <IconButton
          icon={ShuffleIcon}
          label={t("versions.otherModel")}
          aria-haspopup="dialog"
          aria-expanded={!!retryButton}
          disabled={isRegenerating}
          onClick={({ currentTarget }) => setRetryButton(retryButton ? undefined : currentTarget)}
        />
      )}
      {controls && retryButton && (
        <controls.RetryMenu
          backend={run.backend}
          model={run.model ?? ""}
          anchor={retryButton}
          onChoose={regenerate}
          onClose={() => setRetryButton(undefined)}
        />
      )}
      {testing && <testing.Rating run={run} onSaveAsTest={() => setTestDialog("save")} />}
      <MenuButton label={t("forks.turnActions")} actions={actions} />
      {testing && testDialog === "replay" && <testing.ReplayDialog run={run} onClose={closeTestDialog} />}
      {testing && testDialog === "save" && (
        <testing.SaveAsTestDialog turn={turn} reply={answer} onClose={closeTestDialog} />
      )}
      {rewind.dialog}
      {isRewinding && <RewindTurnDialog session={session} turn={turn} onClose={() => setRewinding(false)} />}
    </>
  );
}

// The pane beside a chat, with its changes and the files of its folder.

import { ArrowExpand01Icon, ArrowShrink02Icon, Cancel01Icon, ComputerTerminal01Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import clsx from "clsx";
import { type ReactNode, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { IconButton } from "~/components/ui/Button";
import { QueryState } from "~/components/ui/QueryState";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { reportFailure } from "~/components/ui/Toasts";
import { FolderBrowser } from "~/components/viewers/FolderBrowser";
import { ChatChanges } from "~/features/changes/ChatChanges";
import { send } from "~/features/chat/outbox";
import { type Turn, turnsQuery } from "~/features/chat/queries";
import type { Session } from "~/features/sessions/queries";
import { api, call } from "~/lib/api/client";
import type { AsOf } from "~/lib/asOf";
import { type FolderPaneState, folderPane, showInFolderPane } from "~/lib/folderPane";
import { usePerson } from "~/lib/people";
import { rightsIn } from "~/lib/sharing";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { saveLocal } from "~/lib/storage";

function TerminalButton({ sessionKey }: { sessionKey: string }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();

  const open = useMutation({
    mutationFn: () => call(api.POST("/api/terminals", { body: { sessionKey } })),
    onSuccess: ({ terminal }) => {
      saveLocal("terminal", terminal.id);
      return navigate({ to: "/terminal" });
    },
    onError: (error) => reportFailure(t("terminal.notOpened"), error),
  });

  return (
    <IconButton
      icon={ComputerTerminal01Icon}
      label={t("changes.pane.terminal")}
      disabled={open.isPending}
      onClick={({ detail }) => detail < 2 && open.mutate()}
    />
  );
}

interface Props {
  session: Session;
  state: FolderPaneState;
  at: AsOf;
  /** The turn that the chat was opened at. */
  from?: number;
}

export function FolderPane({
  session,
  state: { tab, runId, extent = "chat", path = "", isWide },
  at,
  from,
}: Props): ReactNode {
  const { t } = useTranslation();
  const pane = useRef<HTMLElement>(null);
  const sessionKey = session.key;
  const turns = useInfiniteQuery(turnsQuery(sessionKey, at, from));
  const close = (): void => folderPane.set(undefined);
  const openFile = (path: string): void => showInFolderPane({ sessionKey, tab: "files", path });

  useEffect(() => {
    const opener = document.activeElement;
    pane.current?.focus();
    return () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body)
        opener.focus({ preventScroll: true });
    };
  }, []);

  const hasComposer = rightsIn(session.access, usePerson()).canTakePart && at === undefined;
  // A composer has this key and passes it on.
  useShortcut(SHORTCUTS.chat.stop, !hasComposer && close);

  const sendComments = async (text: string): Promise<void> => {
    send(sessionKey, { text, files: [] });
    const isCoveringChat = pane.current && getComputedStyle(pane.current).position === "absolute";
    if (isCoveringChat) close();
  };

  const changes = (loaded: Turn[]): ReactNode => {
    const asked = loaded.find(({ run }) => run.id === runId);
    // A turn that was asked for and is not loaded must not be replaced by another, which could be undone in its place.
    const turn = runId ? asked : loaded.findLast(({ changes }) => changes);
    return (
      <ChatChanges
        key={turn?.run.id}
        session={session}
        at={at}
        turn={turn}
        isLatest={!runId}
        extent={extent}
        onExtent={(extent) =>
          showInFolderPane({ sessionKey, tab, extent, runId: extent === "turn" ? turn?.run.id : runId })
        }
        onComments={sendComments}
        onOpenFile={openFile}
      />
    );
  };

  return (
    <aside
      ref={pane}
      tabIndex={-1}
      aria-label={t("changes.pane.title")}
      className={clsx(
        "inset-0 flex min-w-0 flex-col border-line-subtle bg-bg outline-none",
        isWide ? "absolute" : "max-lg:absolute lg:w-[55%] lg:shrink-0 lg:border-l",
      )}
    >
      <div className="flex h-14 shrink-0 items-center gap-1 border-header-line border-b pr-2 pl-3">
        <div className="mr-auto">
          <SegmentedControl
            label={t("changes.pane.title")}
            choices={[
              ["changes", t("changes.pane.changes")],
              ["files", t("changes.pane.files")],
            ]}
            value={tab}
            onChange={(tab) => showInFolderPane({ sessionKey, tab })}
          />
        </div>
        {at === undefined && (
          <AdminsOnly>
            <TerminalButton sessionKey={sessionKey} />
          </AdminsOnly>
        )}
        <IconButton
          icon={isWide ? ArrowShrink02Icon : ArrowExpand01Icon}
          label={t(isWide ? "changes.pane.narrow" : "changes.pane.widen")}
          className="max-lg:hidden"
          onClick={() => showInFolderPane({ sessionKey, tab, isWide: !isWide })}
        />
        <IconButton icon={Cancel01Icon} label={t("common.close")} onClick={close} />
      </div>
      {tab === "files" ? (
        <FolderBrowser sessionKey={sessionKey} at={at} path={path} onOpen={openFile} />
      ) : (
        <QueryState query={turns}>{changes}</QueryState>
      )}
    </aside>
  );
}

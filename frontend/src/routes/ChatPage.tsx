import { Add01Icon, BubbleChatIcon, SidebarLeftIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { EmptyState } from "~/components/EmptyState";
import { MenuButton } from "~/components/Menu";
import { StatusBadge } from "~/components/StatusBadge";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { Composer } from "~/features/chat/Composer";
import { Conversation } from "~/features/chat/Conversation";
import { begun } from "~/features/chat/outbox";
import { NEW } from "~/features/chat/queries";
import { ConnectionNotice } from "~/features/connection/ConnectionNotice";
import { ModelPicker } from "~/features/connection/ModelPicker";
import { Branches } from "~/features/sessions/Branches";
import { type Session, sessionQuery, titleOf, useChangeSession } from "~/features/sessions/queries";
import { SessionList } from "~/features/sessions/SessionList";
import { useSessionActions } from "~/features/sessions/useSessionActions";
import { hasStatus } from "~/lib/api";
import { formatCost, formatCount } from "~/lib/format";
import { useAt } from "~/lib/moment";
import { remember } from "~/lib/remembered";
import { Drawer } from "./Drawer";
import { PageHeader } from "./Page";

export const LAST_SESSION = "last-session";

function NewChatButton(): ReactNode {
  const [{ t }, navigate] = [useTranslation(), useNavigate()];
  return (
    <Button
      icon={Add01Icon}
      onClick={() => navigate({ to: "/chat/$sessionKey", params: { sessionKey: NEW }, search: { at: undefined } })}
    >
      {t("sessions.new")}
    </Button>
  );
}

function Sessions(): ReactNode {
  const { t } = useTranslation();
  return (
    <nav aria-label={t("sessions.title")} className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex h-14 shrink-0 items-center justify-between border-header-line border-b pr-2 pl-5">
        <p className="font-heading font-semibold">{t("sessions.title")}</p>
        <NewChatButton />
      </div>
      <SessionList />
    </nav>
  );
}

function SessionFacts({ session }: { session: Session }): ReactNode {
  const { t } = useTranslation();
  const { actionsFor, dialog } = useSessionActions();
  return (
    <>
      {session.costUsd !== null && (
        <span className="shrink-0 font-mono text-muted text-xs max-sm:hidden">
          {t("usage.total", { tokens: formatCount(session.totalTokens), cost: formatCost(session.costUsd) })}
        </span>
      )}
      <StatusBadge tone={session.status === "idle" ? "idle" : "active"}>
        {t(`sessions.states.${session.status}`)}
      </StatusBadge>
      <MenuButton label={t("sessions.actions")} actions={actionsFor(session)} />
      {dialog}
    </>
  );
}

export function ChatPage(): ReactNode {
  const [{ t }, navigate] = [useTranslation(), useNavigate()];
  const { sessionKey: key } = useParams({ from: "/chat/$sessionKey" });
  const at = useAt();
  const { data, error } = useQuery({ ...sessionQuery(key, at), enabled: key !== NEW });
  const isGone = hasStatus(error, 404);
  const session = isGone ? undefined : data;
  const [[newModel, setNewModel], change] = [useState(""), useChangeSession(key)];

  useEffect(() => remember(LAST_SESSION, isGone && at === undefined ? "" : key), [key, isGone, at]);
  useEffect(() => {
    const follow = (sessionKey = NEW): Promise<void> =>
      navigate({ to: "/chat/$sessionKey", params: { sessionKey }, replace: true });
    // 1.20's links say `main` for the latest session.
    if (session && key === "main") void follow(session.key);
    return key === NEW ? begun.subscribe(() => follow(begun.get())) : undefined;
  }, [key, session, navigate]);

  const modelPicker =
    key === NEW ? (
      <ModelPicker value={newModel} onChange={setNewModel} />
    ) : (
      <ModelPicker value={session?.model ?? ""} onChange={(model) => change.mutate({ model })} />
    );
  const sessionsButton = (
    <Drawer icon={SidebarLeftIcon} label={t("sessions.title")} className="md:hidden">
      <Sessions />
    </Drawer>
  );

  return (
    <>
      <div className="flex w-68 shrink-0 border-line-subtle border-r bg-panel max-md:hidden">
        <Sessions />
      </div>
      <div className="flex min-w-0 flex-1 flex-col">
        <PageHeader
          title={session ? titleOf(session) : key === NEW ? t("sessions.new") : t("screens.chat")}
          leading={sessionsButton}
          actions={session && <SessionFacts session={session} />}
        />
        {isGone ? (
          <EmptyState
            icon={BubbleChatIcon}
            title={t("sessions.gone")}
            description={t(at === undefined ? "sessions.goneDetail" : "time.noSession")}
            action={<NewChatButton />}
          />
        ) : (
          <>
            {session && at === undefined && <Branches session={session} />}
            <Conversation key={key} session={key} at={at} Approval={ApprovalCard} />
            <div
              hidden={at !== undefined}
              className="mx-auto grid w-full max-w-chat grid-cols-1 gap-2 px-4 pb-4 max-sm:px-2 max-sm:pb-2"
            >
              <ConnectionNotice />
              <Composer session={key} newModel={key === NEW ? newModel : undefined} modelPicker={modelPicker} />
            </div>
          </>
        )}
      </div>
    </>
  );
}

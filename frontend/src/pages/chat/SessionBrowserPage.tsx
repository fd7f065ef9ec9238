import { ArrowLeft01Icon, BubbleChatIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "~/app/shell/Page";
import { IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { MenuButton } from "~/components/ui/Menu";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { Conversation } from "~/features/chat/Conversation";
import { SearchResults } from "~/features/search/SearchResults";
import { sessionQuery, titleOf } from "~/features/sessions/queries";
import { ReadMarker } from "~/features/sessions/ReadMarker";
import { SessionBrowser } from "~/features/sessions/SessionBrowser";
import { useSessionActions } from "~/features/sessions/useSessionActions";
import { hasStatus } from "~/lib/api/client";
import { stepAnchorOfHit } from "~/lib/stepAnchor";

type ShowSession = (session?: string, turn?: number, hash?: string) => void;

function SessionPreview({
  sessionKey,
  turn,
  show,
}: {
  sessionKey: string;
  turn?: number;
  show: ShowSession;
}): ReactNode {
  const { t } = useTranslation();
  const { data, error } = useQuery(sessionQuery(sessionKey));
  const { actionsFor, dialog } = useSessionActions();
  const isGone = hasStatus(error, 404);

  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <div className="flex h-11 shrink-0 items-center gap-2 border-line-subtle border-b px-2 md:pl-4">
        <IconButton icon={ArrowLeft01Icon} label={t("audit.toList")} className="md:hidden" onClick={() => show()} />
        {data && !isGone && (
          <>
            <h2 className="min-w-0 flex-1 truncate font-medium">{titleOf(data)}</h2>
            <Link to="/chat/$sessionKey" params={{ sessionKey }} className="shrink-0 text-link underline">
              {t("history.continue")}
            </Link>
            <MenuButton label={t("sessions.actions")} actions={actionsFor(data)} />
          </>
        )}
      </div>
      {isGone ? (
        <EmptyState icon={BubbleChatIcon} title={t("sessions.gone")} description={t("sessions.goneDetail")} />
      ) : (
        <Conversation
          session={sessionKey}
          from={turn}
          onLatest={() => show(sessionKey)}
          onVersion={show}
          end={data && <ReadMarker session={data} />}
          Approval={ApprovalCard}
        />
      )}
      {dialog}
    </div>
  );
}

export function SessionBrowserPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { session, turn, kind, tag, project } = useSearch({ from: "/session-history" });
  const show: ShowSession = (session, turn, hash) =>
    void navigate({ to: "/session-history", search: { session, turn, kind, tag, project }, hash });

  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader />
      <div className="flex min-h-0 flex-1">
        <nav
          aria-label={t("screens.history")}
          className={clsx(
            "flex w-full shrink-0 flex-col border-line-subtle border-r bg-panel md:w-96",
            session && "max-md:hidden",
          )}
        >
          <SessionBrowser
            renderHits={(words) => (
              <SearchResults
                words={words}
                onOpen={(hit) => show(hit.sessionKey, hit.turnPosition, stepAnchorOfHit(hit))}
              />
            )}
          />
        </nav>
        {session ? (
          <SessionPreview key={session} sessionKey={session} turn={turn} show={show} />
        ) : (
          <div className="flex flex-1 max-md:hidden">
            <EmptyState icon={BubbleChatIcon} title={t("history.choose")} description={t("history.chooseDetail")} />
          </div>
        )}
      </div>
    </div>
  );
}

import { BubbleChatIcon, PinIcon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import { EmptyState } from "~/components/ui/EmptyState";
import { Icon } from "~/components/ui/Icon";
import { ListItem } from "~/components/ui/ListItem";
import { type Action, MenuButton, WithContextMenu } from "~/components/ui/Menu";
import { QueryState } from "~/components/ui/QueryState";
import { StatusDot } from "~/components/ui/StatusBadge";
import { useAsOf } from "~/lib/asOf";
import { formatTimeOrDate } from "~/lib/format";
import { type Session, sessionStatusLabel, sessionsQuery, titleOf } from "./queries";
import { useSessionActions } from "./useSessionActions";

const ROW_HEIGHT = 54;

function Row({ session, actions }: { session: Session; actions: Action[] }): ReactNode {
  const { t } = useTranslation();

  const description =
    session.status === "idle" ? (
      [formatTimeOrDate(session.updatedAt), session.importedFrom, session.backendOverride].filter(Boolean).join(" · ")
    ) : (
      <>
        <StatusDot tone={sessionStatusLabel(session).tone} />
        <span className={session.status === "waiting_for_input" ? "font-medium text-accent" : undefined}>
          {sessionStatusLabel(session).text}
        </span>
      </>
    );

  return (
    <div className="group relative">
      <WithContextMenu actions={actions}>
        <ListItem
          to="/chat/$sessionKey"
          params={{ sessionKey: session.key }}
          label={titleOf(session)}
          title={titleOf(session)}
          description={
            <>
              {session.pinned && (
                <>
                  <Icon icon={PinIcon} size={12} />
                  <span className="sr-only">{t("sessions.pinned")}</span>
                </>
              )}
              {description}
            </>
          }
          className="pr-10"
        />
      </WithContextMenu>
      <MenuButton
        label={t("sessions.actionsFor", { title: titleOf(session) })}
        actions={actions}
        className="absolute top-1/2 right-1 -translate-y-1/2 opacity-0 pointer-coarse:opacity-100 group-hover:opacity-100 focus-visible:opacity-100 aria-expanded:opacity-100"
      />
    </div>
  );
}

function Rows({ sessions, onNearEnd }: { sessions: Session[]; onNearEnd?: () => unknown }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const { actionsFor, dialog } = useSessionActions();

  const list = useVirtualizer({
    count: sessions.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });

  const rows = list.getVirtualItems();
  const isNearEnd = (rows.at(-1)?.index ?? 0) > sessions.length - 20;

  useEffect(() => {
    if (isNearEnd) onNearEnd?.();
  }, [isNearEnd, onNearEnd]);

  return (
    <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto p-2">
      <ul className="relative" style={{ height: list.getTotalSize() }}>
        {rows.map(({ index, start }) => {
          const session = sessions[index];
          return (
            session && (
              <li key={session.key} className="absolute inset-x-0" style={{ top: start }}>
                <Row session={session} actions={actionsFor(session)} />
              </li>
            )
          );
        })}
      </ul>
      {dialog}
    </div>
  );
}

export function SessionList(): ReactNode {
  const { t } = useTranslation();
  const query = useInfiniteQuery(sessionsQuery(useAsOf()));
  const canLoadMore = query.hasNextPage && !query.isFetching && !query.isError;
  return (
    <QueryState query={query}>
      {(sessions) =>
        sessions.length === 0 ? (
          <EmptyState icon={BubbleChatIcon} title={t("sessions.empty")} description={t("sessions.emptyDetail")} />
        ) : (
          <Rows sessions={sessions} onNearEnd={canLoadMore ? query.fetchNextPage : undefined} />
        )
      }
    </QueryState>
  );
}

import { BubbleChatIcon, PinIcon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { type ReactNode, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import { EmptyState } from "~/components/ui/EmptyState";
import { Icon } from "~/components/ui/Icon";
import { ListItem } from "~/components/ui/ListItem";
import { type Action, MenuButton, WithContextMenu } from "~/components/ui/Menu";
import { QueryState } from "~/components/ui/QueryState";
import { StatusDot } from "~/components/ui/StatusBadge";
import type { AsOf } from "~/lib/asOf";
import { formatTimeOrDate } from "~/lib/format";
import { hasKeyboard } from "~/lib/shortcuts";
import { type Session, sessionStatusLabel, sessionsQuery, titleOf } from "./queries";
import { useSessionActions } from "./useSessionActions";

function Row({ session, at, actions }: { session: Session; at: AsOf; actions: Action[] }): ReactNode {
  const { t } = useTranslation();
  const status = sessionStatusLabel(session);

  const state =
    session.status === "idle" ? (
      <span className="truncate">
        {[session.importedFrom, session.backendOverride, formatTimeOrDate(session.updatedAt)]
          .filter(Boolean)
          .join(" · ")}
      </span>
    ) : (
      <>
        <StatusDot tone={status.tone} />
        <span className={clsx("truncate", status.tone === "attention" && "font-medium text-attention")}>
          {status.text}
        </span>
      </>
    );

  return (
    <div className="group relative">
      <WithContextMenu actions={actions}>
        <ListItem
          dense
          to="/chat/$sessionKey"
          params={{ sessionKey: session.key }}
          search={{ at }}
          label={titleOf(session)}
          title={titleOf(session)}
          trailing={
            <span className="flex max-w-1/2 items-center gap-1.5 text-muted text-xs">
              {session.pinned && (
                <>
                  <Icon icon={PinIcon} size={12} />
                  <span className="sr-only">{t("sessions.pinned")}</span>
                </>
              )}
              {state}
            </span>
          }
          className="group-hover:pr-9 group-has-aria-expanded:pr-9 group-has-[button:focus-visible]:pr-9 pointer-coarse:pr-10"
        />
      </WithContextMenu>
      <MenuButton
        label={t("sessions.actionsFor", { title: titleOf(session) })}
        actions={actions}
        className="absolute top-0 right-0 opacity-0 -outline-offset-2 pointer-coarse:opacity-100 group-hover:opacity-100 focus-visible:opacity-100 aria-expanded:opacity-100"
      />
    </div>
  );
}

function Rows({ sessions, at, onNearEnd }: { sessions: Session[]; at: AsOf; onNearEnd?: () => unknown }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const { actionsFor, dialog } = useSessionActions();

  const list = useVirtualizer({
    count: sessions.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => (hasKeyboard() ? 32 : 40),
    overscan: 8,
  });

  const rows = list.getVirtualItems();
  const isNearEnd = (rows.at(-1)?.index ?? 0) > sessions.length - 20;

  useEffect(() => {
    if (isNearEnd) onNearEnd?.();
  }, [isNearEnd, onNearEnd]);

  return (
    <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto px-2 pb-2">
      <ul className="relative" style={{ height: list.getTotalSize() }}>
        {rows.map(({ index, start }) => {
          const session = sessions[index];
          return (
            session && (
              <li key={session.key} className="absolute inset-x-0" style={{ top: start }}>
                <Row session={session} at={at} actions={actionsFor(session)} />
              </li>
            )
          );
        })}
      </ul>
      {dialog}
    </div>
  );
}

export function SessionList({ at }: { at: AsOf }): ReactNode {
  const { t } = useTranslation();
  const query = useInfiniteQuery(sessionsQuery(at));
  const canLoadMore = query.hasNextPage && !query.isFetching && !query.isError;
  return (
    <QueryState query={query}>
      {(sessions) =>
        sessions.length === 0 ? (
          <EmptyState icon={BubbleChatIcon} title={t("sessions.empty")} description={t("sessions.emptyDetail")} />
        ) : (
          <Rows sessions={sessions} at={at} onNearEnd={canLoadMore ? query.fetchNextPage : undefined} />
        )
      }
    </QueryState>
  );
}

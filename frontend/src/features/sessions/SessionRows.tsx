// A list of chats of any length, in which several can be selected. Only the rows in view are rendered.

import { CheckmarkSquare02Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import type { LinkProps } from "@tanstack/react-router";
import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import i18next from "i18next";
import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useCallback,
  useEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import type { AsOf } from "~/lib/asOf";
import { lazyComponent } from "~/lib/lazyComponent";
import { usePerson } from "~/lib/people";
import type { Project } from "~/lib/projects";
import { hasKeyboard } from "~/lib/shortcuts";
import { useStore } from "~/lib/store";
import { useNow } from "~/lib/useNow";
import { ChatRowView } from "./ChatRowView";
import { foldedProjects, setProjectFolded } from "./foldedProjects";
import { type Arrangement, type Group, type HeadingRow, type ListRow, listRows, sessionsIn } from "./listRows";
import { ParentRowView } from "./ParentRowView";
import { ProjectRowView } from "./ProjectRowView";
import { type Session, sessionQuery, titleOf } from "./queries";
import { useSelection } from "./useSelection";
import { useSessionActions } from "./useSessionActions";

const SelectionBar = lazyComponent(async () => (await import("./SelectionBar")).SelectionBar);

interface Props {
  sessions: Session[];
  /** It must keep its identity from one render to the next. */
  arrangement: Arrangement;
  /** The chats of these projects are gathered under them. It must keep its identity too. */
  projects?: Project[];
  /** The key of the open session, which may be any version of its chat. */
  openKey: string | undefined;
  at?: AsOf;
  addressOf: (session: Session) => LinkProps;
  describe?: (session: Session) => ReactNode;
  pages: { hasNextPage: boolean; isFetching: boolean; isError: boolean; fetchNextPage: () => unknown };
  /** Shown under the rows. More are then loaded only on request, so that it can be reached. */
  footer?: ReactNode;
  empty: ReactNode;
}

function groupName(group: Group): string {
  return typeof group === "number"
    ? new Date(group).toLocaleDateString(i18next.language, { year: "numeric", month: "long" })
    : i18next.t(`sessions.groups.${group}`);
}

type ItemRow = Exclude<ListRow, HeadingRow>;

const INDENTS = ["", "ml-3.5 border-l", "ml-7 border-l"];

function nameOf(row: ItemRow): string {
  if (row.kind === "chat") return titleOf(row.session);
  return row.kind === "parent" ? row.parent.name : row.project.name;
}

export function SessionRows(props: Props): ReactNode {
  const { sessions, arrangement, projects, openKey, at, addressOf, describe, pages, footer, empty } = props;
  const { t } = useTranslation();
  const scroller = useRef<HTMLDivElement>(null);
  const { actionsFor, dialog } = useSessionActions();
  const now = useNow(60_000);
  const openChat = useQuery({ ...sessionQuery(openKey ?? "", at), enabled: !!openKey }).data?.chatKey ?? openKey;
  const [unfolded, setUnfolded] = useState<Record<string, boolean>>({});
  const folded = useStore(foldedProjects);

  const rows = useMemo(() => {
    const isOpen = (id: string, nested: Session[]): boolean =>
      unfolded[id] ?? nested.some(({ chatKey }) => chatKey === openChat);
    const grouping = projects && {
      projects,
      isOpen: ({ id }: Project) => !folded.includes(id),
      showsAll: ({ id }: Project, rest: Session[]) => isOpen(id, rest),
    };
    return listRows(sessions, arrangement, now, isOpen, grouping);
  }, [sessions, arrangement, projects, folded, now, unfolded, openChat]);

  const listed = useMemo(() => [...new Set(rows.flatMap(sessionsIn))], [rows]);
  const selection = useSelection(listed);
  const canSelect = usePerson().canAct && at === undefined;
  const isSelecting = canSelect && selection.sessions.length > 0;
  const lineHeight = hasKeyboard() ? 32 : 40;

  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.id ?? index, [rows]),
    estimateSize: (index) => {
      if (rows[index]?.kind === "heading") return 28;
      return describe && rows[index]?.kind === "chat" ? 54 : lineHeight;
    },
    overscan: 8,
  });

  const items = list.getVirtualItems();
  const isNearEnd = (items.at(-1)?.index ?? 0) > rows.length - 20;
  const loadNext =
    isNearEnd && pages.hasNextPage && !pages.isFetching && !pages.isError && !footer && pages.fetchNextPage;
  const atLastLoad = useRef({ rows: -1, sessions: -1 });

  useEffect(() => {
    // A page that only filled folded rows ends the loading. A busy crew would otherwise have every chat fetched.
    // A page that brought nothing is asked for again: a live update has cancelled its request.
    const before = atLastLoad.current;
    if (!loadNext || (before.rows === rows.length && before.sessions < sessions.length)) return;
    atLastLoad.current = { rows: rows.length, sessions: sessions.length };
    loadNext();
  }, [loadNext, rows.length, sessions.length]);

  const focusRow = (index: number): void => {
    const find = () => scroller.current?.querySelector<HTMLElement>(`[data-index="${index}"] [data-row]`);
    find()?.focus();
    if (find()) return;
    list.scrollToIndex(index);
    requestAnimationFrame(() => requestAnimationFrame(() => find()?.focus()));
  };

  const onKeyDown = (event: KeyboardEvent, row: ItemRow, index: number): void => {
    // A row's menu is in a portal, and its keys arrive here too.
    if (!(event.target instanceof Element && event.target.matches("[data-row], [type=checkbox]"))) return;
    const move = (to: number): void => {
      const target = rows[to];
      const last = target && sessionsIn(target).at(-1);
      if (!target) return;
      if (last && event.shiftKey && canSelect) selection.extendTo(last, sessionsIn(row)[0]?.chatKey);
      focusRow(to);
    };
    const hasControl = event.ctrlKey || event.metaKey;
    const toggle = canSelect && !hasControl && (() => selection.toggle(sessionsIn(row)));
    const keys: Record<string, (() => void) | false> = {
      ArrowDown: () => move(rows.findIndex(({ kind }, other) => other > index && kind !== "heading")),
      ArrowUp: () => move(rows.findLastIndex(({ kind }, other) => other < index && kind !== "heading")),
      " ": row.kind === "chat" && event.target.matches("a") && toggle,
      x: toggle,
      a: canSelect && hasControl && (() => selection.set(listed)),
      Escape: isSelecting && (() => selection.set([])),
    };
    const handler = keys[event.key];
    if (!handler) return;
    event.preventDefault();
    event.stopPropagation();
    handler();
  };

  const onClick = (event: MouseEvent, session: Session): void => {
    if (!canSelect || !(isSelecting || event.shiftKey || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (event.shiftKey) selection.extendTo(session, openChat);
    else selection.toggle([session]);
  };

  const content = (row: ItemRow, index: number): ReactNode => {
    if (row.kind === "project") {
      return <ProjectRowView row={row} onToggle={() => setProjectFolded(row.project.id, row.isOpen)} />;
    }
    if (row.kind === "more") {
      const showAll = (): void => {
        setUnfolded({ ...unfolded, [row.project.id]: true });
        // The first of the further rows takes this button's place.
        requestAnimationFrame(() => focusRow(index));
      };
      return (
        <button
          type="button"
          data-row
          className="size-full rounded-lg px-3 text-left text-muted text-xs -outline-offset-2 hover:bg-hover"
          onClick={showAll}
        >
          {t("common.more")}
        </button>
      );
    }
    if (row.kind === "parent") {
      return <ParentRowView row={row} onToggle={() => setUnfolded({ ...unfolded, [row.id]: !row.isOpen })} />;
    }
    const { session } = row;
    const select = {
      label: t("selection.select"),
      icon: CheckmarkSquare02Icon,
      run: () => selection.toggle([session]),
    };
    return (
      <ChatRowView
        session={session}
        address={addressOf(session)}
        description={describe?.(session)}
        isCurrent={session.chatKey === openChat}
        isSelecting={isSelecting}
        actions={[...(canSelect && !selection.has(session) ? [select] : []), ...actionsFor(session)]}
        onClick={(event) => onClick(event, session)}
      />
    );
  };

  const item = ({ index, start, size }: (typeof items)[number]): ReactNode => {
    const row = rows[index];
    if (!row) return null;
    const style = { top: start, height: size };
    if (row.kind === "heading") {
      const colour = row.group === "needsYou" ? "text-attention" : "text-muted";
      return (
        <li key={row.id} style={style} className="absolute inset-x-0 flex items-end px-3 pb-1">
          <h2 className={clsx("font-medium text-xs", colour)}>{groupName(row.group)}</h2>
        </li>
      );
    }
    return (
      <li
        key={row.id}
        data-index={index}
        style={style}
        onKeyDown={(event) => onKeyDown(event, row, index)}
        className={clsx("absolute inset-x-0 flex items-center", row.kind !== "project" && INDENTS[row.depth])}
      >
        {isSelecting && row.kind !== "more" && (
          <input
            type="checkbox"
            data-own-escape
            aria-label={nameOf(row)}
            checked={sessionsIn(row).every(selection.has)}
            onChange={() => selection.toggle(sessionsIn(row))}
            className="mr-1 ml-2 size-4 shrink-0 accent-accent"
          />
        )}
        {content(row, index)}
      </li>
    );
  };

  return (
    <>
      <div ref={scroller} className="relative min-h-0 flex-1 overflow-y-auto px-2 pb-2">
        {rows.length === 0 ? (
          empty
        ) : (
          <ul className="relative" style={{ height: list.getTotalSize() }}>
            {items.map(item)}
          </ul>
        )}
        {pages.hasNextPage && (
          <Button variant="quiet" className="w-full" onClick={() => pages.fetchNextPage()}>
            {t("common.more")}
          </Button>
        )}
        {footer}
      </div>
      {canSelect && selection.isUsed && (
        <SelectionBar
          sessions={selection.sessions}
          onSelectAll={() => selection.set(listed)}
          onClear={() => selection.set([])}
        />
      )}
      {dialog}
    </>
  );
}

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { formatCount } from "~/lib/format";
import { type KanbanCard, STATUSES } from "./queries";
import { statusName } from "./statusName";

/** The other columns show only while they have a card. */
const ALWAYS_SHOWN = ["todo", "ready", "running", "blocked", "done"];

export function KanbanLanes({ cards, onOpen }: { cards: KanbanCard[]; onOpen: (id: string) => void }): ReactNode {
  const { t } = useTranslation();
  const lanes = [...new Set([...STATUSES, ...cards.map(({ status }) => status)])]
    .map((status) => ({ status, inside: cards.filter((card) => card.status === status) }))
    .filter(({ status, inside }) => inside.length > 0 || ALWAYS_SHOWN.includes(status));

  return (
    <div className="flex min-h-0 flex-1 gap-3 overflow-auto max-sm:flex-col">
      {lanes.map(({ status, inside }) => (
        <section
          key={status}
          aria-label={statusName(status)}
          className="flex min-w-52 flex-col rounded-xl border border-line-subtle bg-panel sm:flex-1"
        >
          <h2 className="flex justify-between p-3 font-heading font-semibold">
            {statusName(status)}
            <span className="font-mono font-normal text-muted">{formatCount(inside.length)}</span>
          </h2>
          <ul className="grid min-h-0 grid-cols-1 content-start gap-2 px-2 pb-2 empty:hidden sm:overflow-y-auto">
            {inside.map(({ id, title, assignee, commentCount }) => (
              <li key={id}>
                <button
                  type="button"
                  className="grid w-full grid-cols-1 gap-1 rounded-lg border bg-card p-2 text-left hover:border-muted"
                  onClick={() => onOpen(id)}
                >
                  <span className="wrap-anywhere line-clamp-2 font-medium">{title}</span>
                  <span className="truncate text-muted text-xs empty:hidden">
                    {[assignee, commentCount > 0 && t("board.comments.count", { count: commentCount })]
                      .filter(Boolean)
                      .join(" · ")}
                  </span>
                </button>
              </li>
            ))}
          </ul>
        </section>
      ))}
    </div>
  );
}

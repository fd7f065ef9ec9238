import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { SplitView, SplitViewRow } from "~/components/ui/SplitView";
import { StatusDot, type Tone } from "~/components/ui/StatusBadge";

interface Props<T> {
  label: string;
  items: T[];
  /** The id in the address. Without one, a wide window shows the first item. */
  open?: string;
  detailOf: (item: T) => string;
  statusOf: (item: T) => { tone: Tone; text: string } | undefined;
  onOpen: (id?: string) => void;
  children: (item: T) => ReactNode;
}

/** The layout of the triggers and of the webhooks. */
export function ListAndItem<T extends { id: string; name: string }>(props: Props<T>): ReactNode {
  const { label, items, open, detailOf, statusOf, onOpen, children } = props;
  const { t } = useTranslation();
  const shown = open ? items.find(({ id }) => id === open) : items[0];

  const row = (item: T): ReactNode => {
    const status = statusOf(item);
    const trailing = status && (
      <span className="flex items-center gap-1.5">
        <StatusDot tone={status.tone} />
        {status.text}
      </span>
    );
    return (
      <SplitViewRow
        key={item.id}
        label={item.name}
        detail={detailOf(item)}
        trailing={trailing}
        current={item === shown}
        onClick={() => onOpen(item.id)}
      />
    );
  };

  const list = (
    <nav aria-label={label} className="flex min-h-0 flex-col overflow-y-auto">
      <ShowMoreList items={items}>{row}</ShowMoreList>
    </nav>
  );

  return (
    <SplitView list={list} onBack={!!open && (() => onOpen())}>
      <div key={shown?.id} className="relative overflow-y-auto">
        <div className="mx-auto grid max-w-4xl grid-cols-1 gap-6 p-4 sm:p-6">
          {shown ? children(shown) : <p className="text-muted">{t("triggers.notFound")}</p>}
        </div>
      </div>
    </SplitView>
  );
}

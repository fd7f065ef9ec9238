import clsx from "clsx";
import type { ReactNode } from "react";
import { ListPlace } from "~/components/domain/useAnswerDelay";
import { workName } from "~/lib/workAddress";
import { itemLabel } from "./itemText";
import type { InboxItem } from "./queries";
import type { Cursor } from "./useCursor";

interface Props {
  item: InboxItem;
  /** Among all the items. */
  index: number;
  cursor: Cursor;
  children: ReactNode;
}

/** An item's place in the list. Its buttons pause when it moves, and when the cursor lands on it unasked. */
export function ItemFrame({ item, index, cursor, children }: Props): ReactNode {
  const isCurrent = cursor.id === item.id;
  return (
    <li
      tabIndex={-1}
      aria-label={`${itemLabel(item)}: ${workName({ name: item.title })}`}
      aria-current={isCurrent || undefined}
      data-item={item.id}
      data-cursor={isCurrent || undefined}
      className={clsx(
        "grid scroll-my-12 grid-cols-1 gap-1.5 px-3 py-2.5 -outline-offset-2 first:rounded-t-lg last:rounded-b-lg sm:px-4",
        isCurrent && "pointer-fine:bg-hover/60 pointer-fine:shadow-[inset_3px_0_var(--theme-muted)]",
      )}
      // The key hints widen the buttons, so a pointer moves the cursor only once its click has landed.
      onClick={() => cursor.moveTo(item.id)}
      onFocus={({ target }) => {
        if (target.matches(":focus-visible")) cursor.moveTo(item.id);
      }}
      onKeyDown={({ key, target, currentTarget }) => {
        if (key === "Escape" && target instanceof Node && currentTarget.contains(target)) currentTarget.focus();
      }}
    >
      <ListPlace value={`${index} ${cursor.landedOn === item.id}`}>{children}</ListPlace>
    </li>
  );
}

import type { LinkProps } from "@tanstack/react-router";
import clsx from "clsx";
import type { MouseEvent, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ListItem } from "~/components/ui/ListItem";
import { type Action, MenuButton, WithContextMenu } from "~/components/ui/Menu";
import { formatTimeOrDate } from "~/lib/format";
import { type Session, titleOf } from "./queries";
import { SessionMarks } from "./SessionMarks";

interface Props {
  session: Session;
  address: LinkProps;
  /** A second line. Without it the row is dense. */
  description?: ReactNode;
  isCurrent: boolean;
  isSelecting: boolean;
  actions: Action[];
  onClick: (event: MouseEvent) => void;
}

export function ChatRowView(props: Props): ReactNode {
  const { session, address, description, isCurrent, isSelecting, actions, onClick } = props;
  const { t } = useTranslation();
  const title = titleOf(session);
  const when = formatTimeOrDate(session.updatedAt);
  // A dense row leaves the room to its title, because the heading above gives the day.
  const note = description ? when : [session.importedFrom, session.backendOverride].filter(Boolean).join(" · ");

  return (
    <div className="group relative min-w-0 flex-1">
      <WithContextMenu actions={actions}>
        <ListItem
          {...address}
          data-row
          dense={!description}
          aria-current={isCurrent ? "page" : undefined}
          // While chats are being selected, Escape ends that, and must not stop the open chat's turn.
          data-own-escape={isSelecting || undefined}
          label={title}
          title={[title, when, ...session.tags.map((tag) => `#${tag}`)].join(" · ")}
          description={description}
          onClick={onClick}
          trailing={<SessionMarks session={session}>{note}</SessionMarks>}
          className={clsx(
            "select-none pointer-coarse:pr-10 group-hover:pr-9 group-has-[button:focus-visible]:pr-9 group-has-aria-expanded:pr-9",
            session.unreadSince !== null && "font-semibold",
          )}
        />
      </WithContextMenu>
      <MenuButton
        label={t("sessions.actionsFor", { title })}
        actions={actions}
        className="absolute top-1/2 right-0 -translate-y-1/2 opacity-0 pointer-coarse:opacity-100 -outline-offset-2 focus-visible:opacity-100 group-hover:opacity-100 aria-expanded:opacity-100"
      />
    </div>
  );
}

import { Alert02Icon, UserMultiple02Icon } from "@hugeicons/core-free-icons";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { StatusDot } from "~/components/ui/StatusBadge";
import { usePerson } from "~/lib/people";
import { useUserName } from "~/lib/userNames";
import { type Session, sessionStatusLabel } from "./queries";

/** What a chat is doing, or else whether it failed, or else `children`; and whether it is unread. */
export function SessionMarks({ session, children }: { session: Session; children?: ReactNode }): ReactNode {
  const { t } = useTranslation();
  const { tone, text } = sessionStatusLabel(session);

  const { id, hasPeople } = usePerson();
  const nameOf = useUserName();
  // The chat of a card, a crew, a mission or a job follows that work, and is not shared by anyone.
  const owner = hasPeople && !session.parent && session.ownerId !== id && nameOf(session.ownerId);
  const state = (): ReactNode => {
    if (session.status !== "idle") {
      return (
        <>
          {tone !== "attention" && <StatusDot tone={tone} />}
          <span className={clsx("truncate", tone === "attention" && "font-medium text-attention")}>{text}</span>
        </>
      );
    }
    if (!session.failed) return <span className="truncate empty:hidden">{children}</span>;
    return (
      <>
        <Icon icon={Alert02Icon} size={14} className="text-danger" />
        <span className="truncate">{t("steps.states.failed")}</span>
      </>
    );
  };

  return (
    <span className="flex max-w-1/2 shrink-0 items-center gap-1.5 font-normal text-muted text-xs">
      {owner && (
        <span className="flex min-w-0 items-center gap-1" title={t("sharing.ofOwner", { name: owner })}>
          <Icon icon={UserMultiple02Icon} size={12} />
          <span className="truncate">{owner}</span>
        </span>
      )}
      {state()}
      {session.unreadSince !== null && session.status === "idle" && (
        <span role="img" aria-label={t("history.kinds.unread")} className="size-2 shrink-0 rounded-full bg-text" />
      )}
    </span>
  );
}

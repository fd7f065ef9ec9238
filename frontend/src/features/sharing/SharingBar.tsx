import { UserMultiple02Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useEffect } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { refreshFor } from "~/lib/api/queries";
import { formatDateTime } from "~/lib/format";
import { usePerson } from "~/lib/people";
import { sharingQuery } from "~/lib/sharing";
import { useUserName } from "~/lib/userNames";
import { useShareName } from "./useShareName";

/** Whose chat it is, who else can see it, and each time that an admin has opened it. */
export function SharingBar({ sessionKey }: { sessionKey: string }): ReactNode {
  const { t } = useTranslation();
  const { id, hasPeople } = usePerson();
  const nameOf = useUserName();
  const shareName = useShareName();
  const sharing = useQuery({ ...sharingQuery(sessionKey), enabled: hasPeople }).data;
  const ownLookEnds = sharing?.looks.findLast(({ userId }) => userId === id)?.until;

  // A look ends without an event.
  useEffect(() => {
    if (!ownLookEnds || ownLookEnds < Date.now()) return;
    const timer = setTimeout(() => refreshFor(), ownLookEnds - Date.now() + 1000);
    return () => clearTimeout(timer);
  }, [ownLookEnds]);

  if (!sharing) return null;
  const { ownerId, shares, looks } = sharing;
  const facts = [
    ownerId !== id && t("sharing.ofOwner", { name: nameOf(ownerId) }),
    shares.length > 0 && t("sharing.sharedWith", { names: shares.map(shareName).join(", ") }),
  ]
    .filter(Boolean)
    .join(" · ");

  return (
    <>
      {facts && (
        <p className="flex shrink-0 items-center gap-2 border-line-subtle border-b px-4 py-1 text-muted text-xs">
          <Icon icon={UserMultiple02Icon} />
          <span className="truncate" title={facts}>
            {facts}
          </span>
        </p>
      )}
      {looks.length > 0 && (
        <ul
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
          tabIndex={0}
          aria-label={t("looks.all")}
          className="max-h-24 shrink-0 overflow-y-auto border-warning/50 border-b bg-warning/10 px-4 py-1.5 text-xs -outline-offset-2"
        >
          {looks.toReversed().map(({ userId, at, reason }) => (
            <li key={`${userId} ${at}`} className="wrap-anywhere">
              {t("looks.banner", { name: nameOf(userId), when: formatDateTime(at), reason })}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

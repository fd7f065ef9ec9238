import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { KeyHint } from "~/components/ui/KeyHint";
import { hasStatus } from "~/lib/api/client";
import { formatDateTime, formatTimeOrDate } from "~/lib/format";
import { usePerson } from "~/lib/people";
import { sharingQuery } from "~/lib/sharing";
import { SHORTCUTS } from "~/lib/shortcuts";
import { workAddress, workName } from "~/lib/workAddress";
import { itemLabel } from "./itemText";
import type { InboxItem } from "./queries";

function colourOf({ kind, hasProblems }: InboxItem): string {
  if (kind === "result") return hasProblems ? "text-warning" : "text-muted";
  return kind === "failure" ? "text-danger" : "text-attention";
}

/** Where an item comes from, what has happened, and when. */
export function ItemHeader({ item }: { item: InboxItem }): ReactNode {
  const { t } = useTranslation();
  const { work, title, budget, at } = item;
  // An admin can be asked to approve a request from a chat that is private.
  const enabled = usePerson().hasPeople && !!item.approval;
  const sharing = useQuery({ ...sharingQuery(item.approval?.sessionKey ?? ""), enabled });
  const isHidden = hasStatus(sharing.error, 404);
  const budgetName =
    (budget?.scope === "global" && t("inbox.globalBudget")) ||
    (budget?.scope === "replays" && t("budgets.scopes.replays"));
  const name = (!work && budgetName) || workName(work ?? { name: title });

  return (
    <div className="flex flex-wrap items-center justify-between gap-x-3">
      {isHidden || (sharing.isLoading && !name) ? (
        <p className="min-h-6 font-medium">{sharing.isFetched && t("sharing.hiddenChat")}</p>
      ) : (
        <Link
          {...(work ? workAddress(work, item) : { to: "/budgets" })}
          className="flex min-h-6 min-w-0 items-center gap-2 font-medium hover:underline"
        >
          <span className="truncate">{name || t("inbox.untitled")}</span>
          <KeyHint keys={SHORTCUTS.inbox.openItem} />
        </Link>
      )}
      <p className="wrap-anywhere text-muted text-xs">
        <span className={clsx("font-medium", colourOf(item))}>{itemLabel(item)}</span>
        {work && ` · ${t(`inbox.works.${work.kind}`)}`} · <span title={formatDateTime(at)}>{formatTimeOrDate(at)}</span>
      </p>
    </div>
  );
}

import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusDot } from "~/components/ui/StatusBadge";
import { useNeedsYou } from "./queries";

export function NeedsYouBadge(): ReactNode {
  const count = useNeedsYou()?.length;
  return (
    !!count && (
      <span className="min-w-5 rounded-full bg-attention px-1.5 text-center font-mono font-semibold text-on-accent text-xs leading-5">
        {count}
      </span>
    )
  );
}

/** How many things need the user, in the status line. */
export function NeedsYouCount(): ReactNode {
  const { t } = useTranslation();
  const items = useNeedsYou();
  if (!items?.length) return items && <span className="max-sm:hidden">{t("inbox.empty")}</span>;

  const onlyKind = (["approval", "question"] as const).find((only) => items.every(({ kind }) => kind === only));
  return (
    <Link
      to="/inbox"
      search={{ at: undefined }}
      className="flex min-h-6 shrink-0 items-center gap-2 font-medium text-attention hover:underline"
    >
      <StatusDot tone="attention" />
      {t(onlyKind ? `${onlyKind}s.pending` : "inbox.count", { count: items.length })}
    </Link>
  );
}

// Warnings that Studio can be used without signing in.

import { SquareUnlock02Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { loginQuery } from "~/lib/people";
import { PasswordDialog } from "./PasswordDialog";

/** The short form for the status line, shown at widths where the sidebar is hidden. */
export function NoPasswordHint(): ReactNode {
  const { t } = useTranslation();
  if (useQuery(loginQuery).data?.authRequired !== false) return null;
  return (
    <Link to="/settings" className="mr-auto flex min-h-6 shrink-0 items-center text-warning max-sm:hidden lg:hidden">
      {t("security.open")}
    </Link>
  );
}

export function NoPasswordNotice(): ReactNode {
  const { t } = useTranslation();
  const [asking, setAsking] = useState(false);
  if (useQuery(loginQuery).data?.authRequired !== false) return null;

  return (
    <div className="grid gap-1 rounded-lg border border-line-subtle px-3 py-2 text-xs">
      <p className="flex items-center gap-2 font-medium text-warning">
        <Icon icon={SquareUnlock02Icon} size={14} />
        {t("security.open")}
      </p>
      <p className="text-muted">{t("security.openDetail")}</p>
      <button
        type="button"
        className="min-h-6 justify-self-start font-medium underline"
        onClick={() => setAsking(true)}
      >
        {t("security.set")}
      </button>
      {asking && <PasswordDialog action="set" onClose={() => setAsking(false)} />}
    </div>
  );
}

import { UserCircleIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { meQuery, usePerson } from "~/lib/people";
import { SignOutButton } from "./SignOutButton";

/** The foot of the sidebar, once there are people. */
export function SignedInPerson(): ReactNode {
  const { t } = useTranslation();
  const { hasPeople, role } = usePerson();
  const name = useQuery({ ...meQuery, enabled: hasPeople }).data?.user.name;
  if (!hasPeople) return null;

  return (
    <div className="mt-auto flex shrink-0 items-center gap-1 border-line-subtle border-t px-2 py-1">
      <Link
        to="/settings/account"
        title={t("screens.account")}
        className="flex h-8 min-w-0 flex-1 items-center gap-2 rounded-lg px-2 hover:bg-hover pointer-coarse:h-10"
      >
        <Icon icon={UserCircleIcon} className="text-muted" />
        <span className="truncate">{name}</span>
        <span className="shrink-0 text-muted text-xs">{t(`accounts.roles.${role}`)}</span>
      </Link>
      <SignOutButton iconOnly />
    </div>
  );
}

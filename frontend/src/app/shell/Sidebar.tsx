import { Search01Icon, Unlink01Icon } from "@hugeicons/core-free-icons";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { SCREEN_GROUPS, SCREENS } from "~/app/navigation";
import { useMissingRequirements } from "~/app/requirements";
import { overlay } from "~/app/shellState";
import { Icon } from "~/components/ui/Icon";
import { ListItem } from "~/components/ui/ListItem";
import { NoPasswordNotice } from "~/features/access/NoPasswordNotice";
import { PendingBadge } from "~/features/approvals/PendingCount";
import { keysLabel } from "~/lib/shortcuts";

export function Sidebar(): ReactNode {
  const { t } = useTranslation();
  const missing = useMissingRequirements();

  const badge = (screen: (typeof SCREENS)[number]): ReactNode => {
    if (screen.name === "approvals") return <PendingBadge />;
    if (!("needs" in screen) || !missing[screen.needs]) return null;
    const missingLabel = t(`shell.needs.${screen.needs}`);
    return (
      <span role="img" aria-label={missingLabel} title={missingLabel} className="text-muted">
        <Icon icon={Unlink01Icon} size={14} />
      </span>
    );
  };

  return (
    <nav aria-label={t("shell.navigation")} className="flex min-w-0 flex-1 flex-col gap-2 overflow-y-auto p-2 pt-0">
      <p className="-mb-2 flex h-14 shrink-0 items-center gap-2 px-2 font-heading font-semibold text-base">
        <img src="icon.svg" alt="" className="size-7" />
        {t("product")}
      </p>
      <button
        type="button"
        onClick={() => overlay.set("palette")}
        className="flex h-9 shrink-0 items-center gap-3 rounded-lg border border-line-subtle px-3 text-muted hover:bg-hover"
      >
        <Icon icon={Search01Icon} />
        {t("palette.open")}
        <kbd className="ml-auto text-xs pointer-coarse:hidden">{keysLabel("Ctrl+K")}</kbd>
      </button>
      {SCREEN_GROUPS.map((group) => (
        <div key={group}>
          <p className="px-3 pb-1 font-medium text-muted text-xs">{t(`shell.groups.${group}`)}</p>
          {SCREENS.filter((screen) => screen.group === group).map((screen) => (
            <ListItem
              key={screen.name}
              dense
              to={screen.to}
              icon={screen.icon}
              label={t(`screens.${screen.name}`)}
              trailing={badge(screen)}
            />
          ))}
        </div>
      ))}
      <div className="mt-auto grid grid-cols-1 gap-2">
        <NoPasswordNotice />
        <div className="flex">
          {SCREENS.filter((screen) => screen.group === "system").map(({ name, to, icon }) =>
            name === "settings" ? (
              <ListItem key={name} dense to={to} icon={icon} label={t(`screens.${name}`)} className="min-w-0 flex-1" />
            ) : (
              <Link
                key={name}
                to={to}
                aria-label={t(`screens.${name}`)}
                title={t(`screens.${name}`)}
                className="rounded-lg p-1.5 text-muted hover:bg-hover aria-[current]:bg-active pointer-coarse:p-3"
              >
                <Icon icon={icon} size={18} />
              </Link>
            ),
          )}
        </div>
      </div>
    </nav>
  );
}

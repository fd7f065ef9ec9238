import { Search01Icon, Unlink01Icon } from "@hugeicons/core-free-icons";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/Icon";
import { ListItem } from "~/components/ListItem";
import { PendingBadge } from "~/features/approvals/PendingCount";
import { OpenNotice } from "~/features/auth/OpenNotice";
import { keysLabel } from "~/lib/shortcuts";
import { overlay } from "./layout";
import { useLacks } from "./needs";
import { GROUPS, SCREENS } from "./screens";

export function Sidebar(): ReactNode {
  const [{ t }, lacks] = [useTranslation(), useLacks()];
  const badge = (screen: (typeof SCREENS)[number]): ReactNode => {
    if (screen.name === "approvals") return <PendingBadge />;
    if (!("needs" in screen) || !lacks[screen.needs]) return null;
    const lack = t(`shell.needs.${screen.needs}`);
    return (
      <span role="img" aria-label={lack} title={lack} className="text-muted">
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
      {GROUPS.map((group) => (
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
        <OpenNotice />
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

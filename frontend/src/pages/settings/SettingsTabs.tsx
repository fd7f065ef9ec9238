import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { SETTINGS_SECTIONS } from "~/app/navigation";

export function SettingsTabs({ profile }: { profile?: string }): ReactNode {
  const { t } = useTranslation();
  const classes = "rounded-lg px-3 py-1.5 text-muted hover:bg-hover aria-[current]:bg-active aria-[current]:text-text";
  return (
    <nav aria-label={t("screens.settings")} className="-mb-2 flex flex-wrap gap-1">
      <Link to="/settings" activeOptions={{ exact: true }} className={classes}>
        {t("sections.studio")}
      </Link>
      {SETTINGS_SECTIONS.map((section) => (
        <Link key={section} to="/settings/$section" params={{ section }} search={{ profile }} className={classes}>
          {t(`sections.${section}`)}
        </Link>
      ))}
    </nav>
  );
}

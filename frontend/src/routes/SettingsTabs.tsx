import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { SECTIONS } from "./screens";

export function SettingsTabs({ profile }: { profile?: string }): ReactNode {
  const [{ t }, look] = [
    useTranslation(),
    "rounded-lg px-3 py-1.5 text-muted hover:bg-hover aria-[current]:bg-active aria-[current]:text-text",
  ];
  return (
    <nav aria-label={t("screens.settings")} className="-mb-2 flex flex-wrap gap-1">
      <Link to="/settings" activeOptions={{ exact: true }} className={look}>
        {t("sections.studio")}
      </Link>
      {SECTIONS.map((section) => (
        <Link key={section} to="/settings/$section" params={{ section }} search={{ profile }} className={look}>
          {t(`sections.${section}`)}
        </Link>
      ))}
    </nav>
  );
}

// Settings has too many parts for a row of tabs. They are a grouped list, which a narrow window shows as a menu.

import { useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Whereabouts } from "~/app/navigation";
import { Select } from "~/components/ui/Fields";
import { PartLink } from "./PartLink";

const GROUPS = ["studio", "safety", "hermes", "help"] as const;

function groupsOf({ parts }: Whereabouts["place"]): (typeof GROUPS)[number][] {
  return GROUPS.filter((group) => parts.some((part) => part.group === group));
}

export function SettingsList({ place, part: current }: Whereabouts): ReactNode {
  const { t } = useTranslation();
  return (
    <nav
      aria-label={t("shell.parts", { place: t("places.settings") })}
      className="w-52 shrink-0 overflow-y-auto border-line-subtle border-r bg-panel px-2 pb-2 max-md:hidden"
    >
      <p className="flex h-14 items-center px-2 font-heading font-semibold text-base">{t("places.settings")}</p>
      {groupsOf(place).map((group) => (
        <div key={group} className="mb-4">
          <p className="px-2 pb-1 font-medium text-muted text-xs">{t(`settingsGroups.${group}`)}</p>
          {place.parts
            .filter((part) => part.group === group)
            .map((part) => (
              <PartLink
                key={part.name}
                part={part}
                isCurrent={part === current}
                className="flex h-8 items-center justify-between gap-2 rounded-lg px-2 -outline-offset-2 hover:bg-hover aria-[current]:bg-active pointer-coarse:h-10"
              />
            ))}
        </div>
      ))}
    </nav>
  );
}

export function SettingsMenu({ place, part: current }: Whereabouts): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { profile } = useSearch({ strict: false });

  const open = (path: string): void => {
    const hasProfile = place.parts.some((part) => part.path === path && part.hasProfile);
    void navigate({ to: path, search: { profile: hasProfile ? profile : undefined } });
  };

  return (
    <div className="grid grid-cols-1 px-2 pb-2 md:hidden">
      <Select
        aria-label={t("shell.parts", { place: t("places.settings") })}
        value={current.path}
        onChange={({ target }) => open(target.value)}
      >
        {groupsOf(place).map((group) => (
          <optgroup key={group} label={t(`settingsGroups.${group}`)}>
            {place.parts
              .filter((part) => part.group === group)
              .map(({ name, path }) => (
                <option key={name} value={path}>
                  {t(`screens.${name}`)}
                </option>
              ))}
          </optgroup>
        ))}
      </Select>
    </div>
  );
}

import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PLACES, shortcutOf } from "~/app/navigation";
import { keysLabel, SHORTCUTS } from "~/lib/shortcuts";

type Name = { [Group in keyof typeof SHORTCUTS]: keyof (typeof SHORTCUTS)[Group] }[keyof typeof SHORTCUTS];

export function ShortcutList({ className }: { className?: string }): ReactNode {
  const { t } = useTranslation();
  const named = (group: Partial<Record<Name, string[]>>): [string, string[]][] =>
    Object.entries(group).map(([name, keys]) => [t(`shortcuts.names.${name as Name}`), keys]);

  const groups = {
    [t("shortcuts.anywhere")]: [
      ...named(SHORTCUTS.anywhere),
      ...PLACES.map((place): [string, string[]] => [t(`places.${place.name}`), [shortcutOf(place)]]),
    ],
    [t("places.inbox")]: [...named(SHORTCUTS.inbox), [t("inbox.pickChoice"), ["1–9"]] as [string, string[]]],
    [t("screens.chat")]: named(SHORTCUTS.chat),
    [t("screens.files")]: named(SHORTCUTS.editor),
    [t("screens.terminal")]: named(SHORTCUTS.terminal),
    [t("crews.tabs.workflow")]: named(SHORTCUTS.workflow),
    [t("work.start")]: named(SHORTCUTS.conductor),
    [t("screens.tasks")]: named(SHORTCUTS.tasks),
  };

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: in a dialog it scrolls, so the keyboard must reach it
    <div tabIndex={0} className={clsx("grid gap-4 outline-none", className)}>
      {Object.entries(groups).map(([title, shortcuts]) => (
        <div key={title}>
          <h3 className="mb-1 font-heading font-semibold">{title}</h3>
          <dl>
            {shortcuts.map(([name, keys]) => (
              <div key={name} className="flex justify-between gap-4 py-1">
                <dt className="text-muted">{name}</dt>
                <dd className="flex flex-wrap justify-end gap-1">
                  {keys.map((combination) => (
                    <kbd key={combination} className="rounded border bg-card2 px-1.5 py-0.5 text-xs">
                      {keysLabel(combination)}
                    </kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </div>
      ))}
      <p className="text-muted text-xs">{t("shortcuts.reserved")}</p>
    </div>
  );
}

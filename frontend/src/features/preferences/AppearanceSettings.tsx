import { type ReactNode, useId } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/ui/Card";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { type Labelling, SettingsRow } from "~/components/ui/SettingsRow";
import { ACCENTS, accent, resolvedTheme, THEMES, theme } from "~/lib/appearance";
import { language } from "~/lib/i18n";
import { LANGUAGE_NAMES, LANGUAGES } from "~/lib/languages";
import { type Store, useStore } from "~/lib/store";

interface StoreRadioGroupProps<T> {
  store: Store<T>;
  choices: readonly T[];
  labelling: Labelling;
  children: (choice: T) => ReactNode;
}

function StoreRadioGroup<T extends string>({
  store,
  choices,
  labelling,
  children,
}: StoreRadioGroupProps<T>): ReactNode {
  const chosen = useStore(store);
  const name = useId();

  return (
    <div role="radiogroup" className="grid w-full grid-cols-2 gap-2 sm:w-lg sm:grid-cols-3" {...labelling}>
      {choices.map((choice) => (
        <label
          key={choice}
          className="relative flex h-9 items-center gap-2 rounded-lg border px-2 outline-accent hover:bg-hover has-checked:border-accent has-checked:bg-accent-subtle has-focus-visible:outline-2"
        >
          <input
            type="radio"
            name={name}
            className="absolute inset-0 z-1 cursor-pointer opacity-0"
            checked={choice === chosen}
            onChange={() => store.set(choice)}
          />
          {children(choice)}
        </label>
      ))}
    </div>
  );
}

/** Takes its colours from the theme that it names, not from the page's. */
function Swatch(colours: { "data-theme": string; "data-accent"?: string }): ReactNode {
  return (
    <span aria-hidden className="grid size-5 shrink-0 place-items-center rounded-full border bg-bg" {...colours}>
      <span className="size-2 rounded-full bg-accent" />
    </span>
  );
}

export function AppearanceSettings(): ReactNode {
  const { t } = useTranslation();
  const current = useStore(resolvedTheme);

  return (
    <section>
      <SectionHeader title={t("appearance.title")} subtitle={t("appearance.lead")} />
      <Card padding="none">
        <SettingsRow label={t("appearance.theme")}>
          {(labelling) => (
            <StoreRadioGroup store={theme} choices={THEMES} labelling={labelling}>
              {(choice) => (
                <>
                  <Swatch data-theme={choice === "system" ? current : choice} />
                  {t(`appearance.themes.${choice}`)}
                </>
              )}
            </StoreRadioGroup>
          )}
        </SettingsRow>
        <SettingsRow label={t("appearance.accent")}>
          {(labelling) => (
            <StoreRadioGroup store={accent} choices={ACCENTS} labelling={labelling}>
              {(choice) => (
                <>
                  <Swatch data-theme={current} data-accent={choice} />
                  {t(`appearance.accents.${choice}`)}
                </>
              )}
            </StoreRadioGroup>
          )}
        </SettingsRow>
        <SettingsRow label={t("appearance.language")} description={t("appearance.modelTranslated")}>
          {(labelling) => (
            <StoreRadioGroup store={language} choices={LANGUAGES} labelling={labelling}>
              {(choice) => <span lang={choice}>{LANGUAGE_NAMES[choice]}</span>}
            </StoreRadioGroup>
          )}
        </SettingsRow>
      </Card>
    </section>
  );
}

// The settings that this browser keeps. Each takes effect as it is changed.

import { type ReactNode, useRef } from "react";
import { useTranslation } from "react-i18next";
import { NotificationPermission } from "~/components/domain/NotificationPermission";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { Select, TextField } from "~/components/ui/Fields";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { type Labelling, SettingsRow } from "~/components/ui/SettingsRow";
import { reportFailure } from "~/components/ui/Toasts";
import { asDataUrl, scaleImage } from "~/lib/images";
import { NAV_MODES, type Preferences, setPreferences, usePreferences } from "~/lib/preferences";

type Name = Exclude<keyof Preferences, "sidebarHidden" | "inspectorOpen" | "pinnedModels">;
type NameOf<T> = { [Key in Name]: Preferences[Key] extends T ? Key : never }[Name];

function AvatarPicker(): ReactNode {
  const { t } = useTranslation();
  const { avatarDataUrl } = usePreferences();
  const picker = useRef<HTMLInputElement>(null);

  const setAvatar = (file: File): Promise<void> =>
    scaleImage(file, 96, 30_000)
      .then(asDataUrl)
      .then(
        (url) => setPreferences({ avatarDataUrl: url }),
        (error: Error) => reportFailure(t("preferences.badPicture"), error),
      );

  return (
    <>
      {avatarDataUrl && <img src={avatarDataUrl} alt="" className="size-8 rounded-full object-cover" />}
      <input
        ref={picker}
        type="file"
        accept="image/*"
        hidden
        value=""
        onChange={({ target }) => {
          if (target.files?.[0]) setAvatar(target.files[0]);
        }}
      />
      <Button onClick={() => picker.current?.click()}>{t("preferences.choosePicture")}</Button>
      {avatarDataUrl && <Button onClick={() => setPreferences({ avatarDataUrl: "" })}>{t("common.remove")}</Button>}
    </>
  );
}

export function PreferenceSettings({ models }: { models: string[] }): ReactNode {
  const { t } = useTranslation();
  const preferences = usePreferences();

  const row = (name: Name, control: (labelling: Labelling) => ReactNode): ReactNode => (
    <SettingsRow label={t(`preferences.names.${name}`)} description={t(`preferences.details.${name}`)}>
      {control}
    </SettingsRow>
  );

  const toggle = (name: NameOf<boolean>, beside?: ReactNode): ReactNode =>
    row(name, (labelling) => (
      <>
        {beside}
        <input
          type="checkbox"
          className="size-5 accent-accent"
          checked={preferences[name]}
          onChange={() => setPreferences({ [name]: !preferences[name] })}
          {...labelling}
        />
      </>
    ));

  const number = (name: NameOf<number>, min: number, max: number): ReactNode =>
    row(name, (labelling) => (
      <TextField
        type="number"
        required
        min={min}
        max={max}
        className="w-20 invalid:border-danger"
        defaultValue={preferences[name]}
        onChange={({ target }) => {
          if (target.validity.valid) setPreferences({ [name]: target.valueAsNumber });
        }}
        {...labelling}
      />
    ));

  const choice = (name: NameOf<string>, choices: string[][]): ReactNode =>
    row(name, (labelling) => (
      <Select
        className="max-w-56"
        value={preferences[name]}
        onChange={({ target }) => setPreferences({ [name]: target.value })}
        {...labelling}
      >
        {choices.map(([value, label]) => (
          <option key={value} value={value}>
            {label ?? value}
          </option>
        ))}
      </Select>
    ));

  const model = (name: NameOf<string>): ReactNode =>
    choice(name, [
      ["", t("grants.empty")],
      ...[...new Set([...models, preferences[name]])].filter(Boolean).map((id) => [id]),
    ]);

  const group = (title: string, rows: ReactNode): ReactNode => (
    <section>
      <SectionHeader title={title} />
      <Card padding="none">{rows}</Card>
    </section>
  );

  return (
    <>
      {group(
        t("preferences.chat"),
        <>
          {row("displayName", (labelling) => (
            <TextField
              maxLength={40}
              placeholder={t("chat.user")}
              value={preferences.displayName}
              onChange={({ target }) => setPreferences({ displayName: target.value })}
              {...labelling}
            />
          ))}
          {row("avatarDataUrl", () => (
            <AvatarPicker />
          ))}
          {toggle("showToolMessages")}
          {toggle("showReasoningBlocks")}
        </>,
      )}
      {group(
        t("preferences.layout"),
        <>
          {number("editorFontSize", 9, 24)}
          {toggle("editorWordWrap")}
          {toggle("editorMinimap")}
          {toggle("showSystemMetricsFooter")}
          {choice(
            "mobileChatNavMode",
            NAV_MODES.map((mode) => [mode, t(`preferences.navModes.${mode}`)]),
          )}
        </>,
      )}
      {group(
        t("preferences.alerts"),
        <>
          {toggle("notificationsEnabled", <NotificationPermission />)}
          {number("usageThreshold", 1, 100)}
        </>,
      )}
      {group(
        t("preferences.hints"),
        <>
          {toggle("smartSuggestionsEnabled")}
          {model("preferredBudgetModel")}
          {model("preferredPremiumModel")}
          {toggle("onlySuggestCheaper")}
        </>,
      )}
    </>
  );
}

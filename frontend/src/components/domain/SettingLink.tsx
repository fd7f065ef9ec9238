import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { KeyHint } from "~/components/ui/KeyHint";
import { SHORTCUTS } from "~/lib/shortcuts";
import { AdminsOnly } from "./RoleGates";
import { type Failure, SETTING_PATHS, type Setting, settingThatMends } from "./settingThatMends";

export function SettingLink({ setting }: { setting: Setting }): ReactNode {
  const { t } = useTranslation();
  return (
    <AdminsOnly>
      <Link
        to={SETTING_PATHS[setting] as string}
        search={{ at: undefined }}
        className="inline-flex min-h-8 items-center gap-2 text-link"
      >
        <span className="underline">{t("errors.mend", { setting: t(`screens.${setting}`) })}</span>
        <KeyHint keys={SHORTCUTS.inbox.openSetting} />
      </Link>
    </AdminsOnly>
  );
}

/** A link to the setting that mends a failure, or nothing if no setting does. */
export function MendLink(failure: Failure): ReactNode {
  const setting = settingThatMends(failure);
  return setting && <SettingLink setting={setting} />;
}

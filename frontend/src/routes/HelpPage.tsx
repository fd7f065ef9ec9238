import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/Card";
import { SectionHeader } from "~/components/SectionHeader";
import { SettingsRow } from "~/components/SettingsRow";
import { Page } from "./Page";
import { ShortcutList } from "./ShortcutList";

const TOPICS = ["commands", "files", "long", "elsewhere", "past", "install"] as const;

export function HelpPage(): ReactNode {
  const { t } = useTranslation();
  return (
    <Page title={t("screens.help")}>
      <Card padding="none">
        {TOPICS.map((topic) => (
          <SettingsRow key={topic} label={t(`help.${topic}.title`)} description={t(`help.${topic}.text`)}>
            {null}
          </SettingsRow>
        ))}
      </Card>
      <section>
        <SectionHeader title={t("shortcuts.title")} />
        <Card>
          <ShortcutList />
        </Card>
      </section>
    </Page>
  );
}

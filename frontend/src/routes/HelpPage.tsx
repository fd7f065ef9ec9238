import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/Card";
import { SectionHeader } from "~/components/SectionHeader";
import { Prose } from "~/features/manual/Prose";
import { textOf } from "~/features/manual/pages";
import { Page } from "./Page";
import { ShortcutList } from "./ShortcutList";

export function HelpPage(): ReactNode {
  const { t, i18n } = useTranslation();
  return (
    <Page title={t("screens.help")}>
      <Prose text={textOf(`help.${i18n.language}`) ?? textOf("help") ?? ""} lang={i18n.language} />
      <section>
        <SectionHeader title={t("shortcuts.title")} />
        <Card>
          <ShortcutList />
        </Card>
      </section>
    </Page>
  );
}

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { ShortcutList } from "~/app/shell/ShortcutList";
import { Card } from "~/components/ui/Card";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { DocArticle } from "~/features/docs/DocArticle";
import { textOf } from "~/features/docs/pages";

export function HelpPage(): ReactNode {
  const { t, i18n } = useTranslation();
  const translated = textOf(`help.${i18n.language}`);
  return (
    <Page>
      <DocArticle text={translated ?? textOf("help") ?? ""} lang={translated ? i18n.language : "en"} />
      <section>
        <SectionHeader title={t("shortcuts.title")} />
        <Card>
          <ShortcutList />
        </Card>
      </section>
    </Page>
  );
}

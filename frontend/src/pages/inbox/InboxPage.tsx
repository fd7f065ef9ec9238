import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { NoBackendNotice } from "~/app/requirements";
import { Page } from "~/app/shell/Page";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { RunningNow } from "~/features/active-agents/RunningNow";
import { TodayFigures } from "~/features/analytics/TodayFigures";
import { StartWorkButton } from "~/pages/work/StartWorkButton";
import { NeedsYou } from "./NeedsYou";

export function InboxPage(): ReactNode {
  const { t } = useTranslation();

  const more = (to: "/operations" | "/dashboard", label: string): ReactNode => (
    <Link to={to} className="shrink-0 text-link text-xs underline">
      {label}
    </Link>
  );

  return (
    <Page actions={<StartWorkButton />}>
      <NoBackendNotice />
      <section aria-label={t("inbox.needsYou")}>
        <SectionHeader title={t("inbox.needsYou")} />
        <NeedsYou />
      </section>
      <section aria-label={t("inbox.running")}>
        <SectionHeader title={t("inbox.running")} action={more("/operations", t("inbox.watch"))} />
        <RunningNow />
      </section>
      <section aria-label={t("inbox.today")}>
        <SectionHeader title={t("inbox.today")} action={more("/dashboard", t("inbox.moreFigures"))} />
        <TodayFigures />
      </section>
    </Page>
  );
}

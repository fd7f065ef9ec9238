import { Analytics01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { EmptyState } from "~/components/ui/EmptyState";
import { Select } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { type Analytics, analyticsQuery } from "~/features/analytics/queries";
import { ModelRanking, ProviderRanking, ToolRanking } from "~/features/analytics/Rankings";
import { PeriodTiles } from "~/features/analytics/Tiles";
import { ActivityTrend, ContextTrend, CostTrend } from "~/features/analytics/Trends";
import { TIMEZONE } from "~/lib/format";

const PERIODS = [7, 14, 30, 90];

function AnalyticsReport({ analytics }: { analytics: Analytics }): ReactNode {
  const { t } = useTranslation();
  if (analytics.totals.events === 0) {
    const start = (
      <Link to="/chat" className="text-link underline">
        {t("shell.toChat")}
      </Link>
    );
    return (
      <EmptyState
        icon={Analytics01Icon}
        title={t("analytics.empty")}
        description={t("analytics.emptyDetail")}
        action={start}
      />
    );
  }

  return (
    <>
      <p className="text-muted text-xs">{t("analytics.zone", { zone: TIMEZONE })}</p>
      <PeriodTiles analytics={analytics} />
      <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
        <ActivityTrend days={analytics.days} />
        <CostTrend analytics={analytics} />
        <ToolRanking tools={analytics.tools} />
        <div className="grid grid-cols-1 gap-4">
          <ContextTrend label={t("analytics.context")} rows={analytics.days} />
          <ProviderRanking models={analytics.period.models} />
        </div>
      </div>
      <ModelRanking models={analytics.period.models} />
    </>
  );
}

export function AnalyticsPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const requestedDays = useSearch({ from: "/analytics" }).days;
  const days = PERIODS.find((period) => period === requestedDays) ?? 14;
  const query = useQuery(analyticsQuery(days));

  const period = (
    <Select
      aria-label={t("analytics.period")}
      value={days}
      onChange={({ target }) => navigate({ to: "/analytics", search: { days: Number(target.value) } })}
    >
      {PERIODS.map((count) => (
        <option key={count} value={count}>
          {t("analytics.lastDays", { count })}
        </option>
      ))}
    </Select>
  );

  return (
    <Page wide actions={period}>
      <QueryState query={query}>{(analytics) => <AnalyticsReport analytics={analytics} />}</QueryState>
      <Link to="/settings/$section" params={{ section: "prices" }} className="justify-self-start text-link underline">
        {t("prices.open")}
      </Link>
    </Page>
  );
}

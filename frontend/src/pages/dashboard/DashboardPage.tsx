import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { Panel } from "~/components/ui/Panel";
import { QueryState } from "~/components/ui/QueryState";
import { StatusDot } from "~/components/ui/StatusBadge";
import { analyticsQuery } from "~/features/analytics/queries";
import { TodayTiles, Totals } from "~/features/analytics/Tiles";
import { ContextTrend } from "~/features/analytics/Trends";
import { AuditTrail } from "~/features/audit/AuditTrail";
import { MODE_TONES } from "~/features/backends/ConnectionState";
import { connectionQuery } from "~/features/backends/queries";
import { InstalledSkills } from "~/features/skills/InstalledSkills";
import { useHasHome } from "~/pages/hermes/RequireHome";

const RECENT_COUNT = 6;
const ACTIVITY_EVENT_TYPES =
  "run.requested,error,tool.started,approval.decided,approval.expired,task.*,settings.*,session.deleted";

function Gateway(): ReactNode {
  const { t } = useTranslation();

  return (
    <Link to="/settings" className="min-w-0 rounded-lg border bg-card p-3 hover:border-muted">
      <p className="text-muted">{t("dashboard.gateway")}</p>
      <QueryState query={useQuery(connectionQuery)}>
        {({ chatMode, activeModel, hermesUrl, cause }) => (
          <>
            <p className="flex items-center gap-2 text-lg">
              <StatusDot tone={MODE_TONES[chatMode]} />
              {t(`connection.modes.${chatMode}`)}
            </p>
            <p className="truncate">{cause ? t(`causes.${cause}`) : <code>{activeModel}</code>}</p>
            <p className="truncate font-mono text-muted text-xs">{hermesUrl}</p>
          </>
        )}
      </QueryState>
    </Link>
  );
}

export function DashboardPage(): ReactNode {
  const { t } = useTranslation();
  const hasHome = useHasHome();

  const allActivityLink = (
    <Link to="/audit" className="text-link text-xs underline">
      {t("dashboard.all")}
    </Link>
  );

  return (
    <Page wide>
      <div className="grid grid-cols-1 gap-4 lg:grid-cols-4">
        <QueryState query={useQuery(analyticsQuery(14))}>
          {(analytics) => (
            <>
              <TodayTiles analytics={analytics} />
              <Gateway />
              <ContextTrend label={t("dashboard.context")} rows={analytics.hours} className="lg:col-span-3" />
              <Panel title={t("dashboard.totals")}>
                <Totals totals={analytics.totals} />
              </Panel>
            </>
          )}
        </QueryState>
        <Panel title={t("dashboard.activity")} action={allActivityLink} className="lg:col-span-4">
          <AuditTrail filter={{ types: ACTIVITY_EVENT_TYPES, limit: RECENT_COUNT }} />
        </Panel>
        {hasHome && (
          <Panel title={t("dashboard.skills")} className="lg:col-span-4">
            <InstalledSkills />
          </Panel>
        )}
      </div>
    </Page>
  );
}

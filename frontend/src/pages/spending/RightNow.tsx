import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Panel } from "~/components/ui/Panel";
import { QueryState } from "~/components/ui/QueryState";
import { StatusDot } from "~/components/ui/StatusBadge";
import type { Analytics } from "~/features/analytics/queries";
import { AuditTrail } from "~/features/audit/AuditTrail";
import { MODE_TONES } from "~/features/backends/ConnectionState";
import { connectionQuery } from "~/features/backends/queries";
import { InstalledSkills } from "~/features/skills/InstalledSkills";
import { formatCount } from "~/lib/format";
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

/** What today has that other ranges have not. */
export function RightNow({ analytics }: { analytics: Analytics }): ReactNode {
  const { t } = useTranslation();
  const hasHome = useHasHome();

  const allActivityLink = (
    <Link to="/audit" className="text-link text-xs underline">
      {t("dashboard.all")}
    </Link>
  );

  return (
    <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
      <div className="rounded-lg border bg-card p-3">
        <p className="text-muted">{t("dashboard.active")}</p>
        <p className="font-mono text-xl">{formatCount(analytics.activeSessions)}</p>
        <p className="text-muted text-xs">{t("dashboard.activeDetail", { count: analytics.openRuns })}</p>
      </div>
      <Gateway />
      <Panel title={t("dashboard.activity")} action={allActivityLink} className="sm:col-span-2">
        <AuditTrail filter={{ types: ACTIVITY_EVENT_TYPES, limit: RECENT_COUNT }} />
      </Panel>
      {hasHome && (
        <Panel title={t("dashboard.skills")} className="sm:col-span-2">
          <InstalledSkills />
        </Panel>
      )}
    </div>
  );
}

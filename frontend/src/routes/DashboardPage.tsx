import { Add01Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ListItem } from "~/components/ListItem";
import { Loaded } from "~/components/Loaded";
import { Panel } from "~/components/Panel";
import { StatusDot } from "~/components/StatusBadge";
import { analyticsQuery } from "~/features/analytics/queries";
import { TodayTiles, Totals } from "~/features/analytics/Tiles";
import { ContextTrend } from "~/features/analytics/Trends";
import { Trail } from "~/features/audit/Trail";
import { NEW } from "~/features/chat/queries";
import { MODE_TONES } from "~/features/connection/ConnectionState";
import { connectionQuery } from "~/features/connection/queries";
import { sessionsQuery, titleOf } from "~/features/sessions/queries";
import { InstalledSkills } from "~/features/skills/InstalledSkills";
import { formatWhen } from "~/lib/format";
import { useHasHome } from "./home";
import { Page } from "./Page";
import { SCREENS } from "./screens";

const RECENT = 6;
const NOTABLE = "run.requested,error,tool.started,approval.decided,approval.expired,task.*,settings.*,session.deleted";
const LAUNCHED = ["terminal", "skills", "settings"];

function Gateway(): ReactNode {
  const { t } = useTranslation();
  return (
    <Link to="/settings" className="min-w-0 rounded-lg border bg-card p-3 hover:border-muted">
      <p className="text-muted">{t("dashboard.gateway")}</p>
      <Loaded query={useQuery(connectionQuery)}>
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
      </Loaded>
    </Link>
  );
}

function RecentSessions(): ReactNode {
  const { t } = useTranslation();
  return (
    <Loaded query={useInfiniteQuery(sessionsQuery())}>
      {(sessions) => (
        <div className="-mx-3">
          {sessions.length === 0 && <p className="px-3 text-muted">{t("sessions.empty")}</p>}
          {sessions.slice(0, RECENT).map((session) => (
            <ListItem
              key={session.key}
              to="/chat/$sessionKey"
              params={{ sessionKey: session.key }}
              label={titleOf(session)}
              trailing={<span className="shrink-0 text-muted text-xs">{formatWhen(session.updatedAt)}</span>}
            />
          ))}
        </div>
      )}
    </Loaded>
  );
}

export function DashboardPage(): ReactNode {
  const { t } = useTranslation();
  const hasHome = useHasHome();
  const launch = "border bg-card";
  const all = (
    <Link to="/audit" className="text-link text-xs underline">
      {t("dashboard.all")}
    </Link>
  );
  return (
    <Page wide title={t("screens.dashboard")}>
      <nav aria-label={t("dashboard.launch")} className="grid grid-cols-2 gap-4 lg:grid-cols-4">
        <ListItem
          to="/chat/$sessionKey"
          params={{ sessionKey: NEW }}
          icon={Add01Icon}
          label={t("sessions.new")}
          className={launch}
        />
        {SCREENS.filter(({ name }) => LAUNCHED.includes(name)).map(({ name, to, icon }) => (
          <ListItem key={name} to={to} icon={icon} label={t(`screens.${name}`)} className={launch} />
        ))}
      </nav>
      <div className="grid grid-cols-1 gap-4 lg:grid-cols-4">
        <Loaded query={useQuery(analyticsQuery(14))}>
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
        </Loaded>
        <Panel title={t("dashboard.activity")} action={all} className="lg:col-span-3">
          <Trail filter={{ types: NOTABLE, limit: RECENT }} />
        </Panel>
        <Panel title={t("dashboard.sessions")}>
          <RecentSessions />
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

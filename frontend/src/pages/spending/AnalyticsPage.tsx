import { Analytics01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { EmptyState } from "~/components/ui/EmptyState";
import { Select } from "~/components/ui/Fields";
import { QueryState, Skeleton } from "~/components/ui/QueryState";
import { Breadcrumbs, type Crumb } from "~/features/analytics/Breadcrumbs";
import { findings } from "~/features/analytics/findings";
import { CallsLevel, TurnsLevel, turnName, WorkLevel } from "~/features/analytics/Levels";
import { PeopleRanking } from "~/features/analytics/PeopleRanking";
import {
  type Analytics,
  analyticsQuery,
  breakdownQuery,
  type Span,
  turnsOfWorkQuery,
} from "~/features/analytics/queries";
import { RangePicker, rangeName } from "~/features/analytics/RangePicker";
import { ModelRanking, ProviderRanking, ToolRanking } from "~/features/analytics/Rankings";
import { type AnalyticsSearch, HOUR_MS, rangeOf } from "~/features/analytics/range";
import { PeriodTiles } from "~/features/analytics/Tiles";
import { ActivityTrend, ContextTrend, CostTrend, type Period } from "~/features/analytics/Trends";
import type { Schemas } from "~/lib/api/client";
import { formatDay, formatSpan, formatTime, TIMEZONE } from "~/lib/format";
import { usePerson, useUsers } from "~/lib/people";
import { useUserName } from "~/lib/userNames";
import { workName } from "~/lib/workAddress";
import { RightNow } from "./RightNow";

function Findings({ figures, breakdown }: { figures: Schemas["Figures"]; breakdown: Schemas["Breakdown"] }): ReactNode {
  const { t } = useTranslation();
  const { isAdmin, hasPeople } = usePerson();
  const { user } = useSearch({ from: "/analytics" });
  const nameOf = useUserName();
  const whose = user ? nameOf(user) : t("rights.allPeople");
  const [headline, ...rest] = findings(figures, breakdown, isAdmin && hasPeople ? whose : undefined);
  return (
    <section aria-label={t("analytics.summary")} className="wrap-anywhere grid grid-cols-1 gap-1">
      <p className="font-heading font-semibold text-xl">{headline}</p>
      {rest.map((line) => (
        <p key={line}>{line}</p>
      ))}
      <p className="text-muted text-xs">
        {t("analytics.comparedWith", {
          span: formatSpan(breakdown.previousSince, breakdown.previousUntil),
          zone: TIMEZONE,
        })}
      </p>
    </section>
  );
}

function Report({ analytics, span, search }: { analytics: Analytics; span: Span; search: AnalyticsSearch }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const breakdown = useQuery(breakdownQuery(span));
  const { period, periodHours, days } = analytics;
  const { isAdmin, hasPeople } = usePerson();
  const people = isAdmin && hasPeople && !search.user && <PeopleRanking span={span} search={search} />;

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

  if (search.hour !== undefined) {
    const hour = periodHours.find(({ start }) => start === search.hour);
    return (
      <QueryState query={breakdown}>
        {(breakdown) => (
          <>
            {hour && <Findings figures={hour} breakdown={breakdown} />}
            <WorkLevel breakdown={breakdown} search={search} />
          </>
        )}
      </QueryState>
    );
  }

  const rows = periodHours.length > 0 ? periodHours : days;
  const onPick = (row: Period): void =>
    void navigate({
      to: "/analytics",
      search: { ...search, ...("date" in row ? { day: row.date } : { hour: row.start }) },
    });

  return (
    <>
      {breakdown.data && <Findings figures={period} breakdown={breakdown.data} />}
      <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
        <CostTrend rows={rows} period={period} onPick={onPick} />
        <QueryState query={breakdown}>{(breakdown) => <WorkLevel breakdown={breakdown} search={search} />}</QueryState>
      </div>
      {people}
      <PeriodTiles analytics={analytics} />
      <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
        <ActivityTrend rows={rows} onPick={onPick} />
        <ContextTrend label={t("analytics.context")} rows={rows} />
        <ToolRanking tools={analytics.tools} />
        <ProviderRanking models={period.models} />
      </div>
      <ModelRanking models={period.models} />
    </>
  );
}

export function AnalyticsPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const search = useSearch({ from: "/analytics" });
  const { days, from, to, day, hour, work, turn } = search;
  const range = rangeOf(search);
  const { isAdmin } = usePerson();
  const users = useUsers();
  const user = isAdmin ? search.user : undefined;

  const query = useQuery(analyticsQuery(day ? { from: day, to: day } : range, undefined, user));
  const analytics = query.isPlaceholderData ? undefined : query.data;
  const { since = 0, until = 0 } = hour === undefined ? (analytics ?? {}) : { since: hour, until: hour + HOUR_MS };
  const span = { since, until, userId: user };

  const isInWork = !!work && !!analytics;
  const item = useQuery({ ...breakdownQuery(span), enabled: isInWork }).data?.items.find(
    (item) => item.work.id === work,
  );
  const turns = useQuery({ ...turnsOfWorkQuery(work ?? "", span), enabled: isInWork }).data;
  const openTurn = turns?.find(({ runId }) => runId === turn);

  const crumbs: Crumb[] = [{ name: rangeName(range), adds: { days, from, to, user } }];
  if (day) crumbs.push({ name: formatDay(day), adds: { day } });
  if (hour !== undefined) {
    const isOneDay = analytics?.days.length === 1;
    crumbs.push({
      name: isOneDay ? `${formatTime(since)} – ${formatTime(until)}` : formatSpan(since, until),
      adds: { hour },
    });
  }
  if (work) crumbs.push({ name: (item && workName(item.work)) || t("analytics.runs"), adds: { work } });
  if (turn) crumbs.push({ name: openTurn ? turnName(openTurn) : t("modelCalls.title"), adds: { turn } });

  const level = (): ReactNode => {
    if (!analytics) return <Skeleton />;
    if (turn) return <CallsLevel runId={turn} />;
    if (work) return <TurnsLevel id={work} item={item} span={span} search={search} />;
    return <Report analytics={analytics} span={span} search={search} />;
  };

  return (
    <Page wide>
      <div className="flex flex-wrap-reverse items-center justify-between gap-2">
        <div className="order-last flex flex-wrap gap-2 max-sm:w-full">
          {isAdmin && users.length > 0 && (
            <Select
              aria-label={t("rights.person")}
              className="max-w-48"
              value={user ?? ""}
              onChange={({ target }) =>
                navigate({ to: "/analytics", search: { days, from, to, day, hour, user: target.value || undefined } })
              }
            >
              <option value="">{t("rights.everybody")}</option>
              {users.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </Select>
          )}
          <RangePicker
            range={range}
            onChange={(search) => navigate({ to: "/analytics", search: { ...search, user } })}
          />
        </div>
        <Breadcrumbs crumbs={crumbs} />
      </div>
      <QueryState query={query}>{level}</QueryState>
      {range === 1 && !user && crumbs.length === 1 && analytics && <RightNow analytics={analytics} />}
      <AdminsOnly>
        <Link to="/settings/$section" params={{ section: "prices" }} className="justify-self-start text-link underline">
          {t("prices.open")}
        </Link>
      </AdminsOnly>
    </Page>
  );
}

import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Panel } from "~/components/ui/Panel";
import { QueryState } from "~/components/ui/QueryState";
import { type Column, Table } from "~/components/ui/Table";
import type { Schemas } from "~/lib/api/client";
import { formatCompact, formatCount } from "~/lib/format";
import { costOf, tokensOf } from "./figures";
import { peopleSpendingQuery, type Span } from "./queries";
import type { AnalyticsSearch } from "./range";

/** What each person has spent. A name leads to that person's figures. */
export function PeopleRanking({ span, search }: { span: Span; search: AnalyticsSearch }): ReactNode {
  const { t } = useTranslation();
  const columns: Column<Schemas["PersonSpending"]>[] = [
    {
      title: t("rights.person"),
      cell: ({ userId, name }) => (
        <Link to="/analytics" search={{ ...search, user: userId }} className="wrap-anywhere text-link underline">
          {name}
        </Link>
      ),
    },
    { title: t("rights.messages"), cell: ({ figures }) => formatCount(figures.userMessages), numeric: true },
    { title: t("analytics.tokens"), cell: ({ figures }) => formatCompact(tokensOf(figures)), numeric: true },
    { title: t("analytics.cost"), cell: ({ figures }) => costOf(figures), numeric: true },
  ];
  return (
    <Panel title={t("rights.byPerson")}>
      <QueryState query={useQuery(peopleSpendingQuery(span))}>
        {(people) =>
          people.length === 0 ? (
            <p className="m-auto py-8 text-muted">{t("analytics.quiet")}</p>
          ) : (
            <Table label={t("rights.byPerson")} columns={columns} rows={people} className="-mx-2 max-h-96" />
          )
        }
      </QueryState>
    </Panel>
  );
}

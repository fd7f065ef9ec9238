import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { formatCompact, formatCount } from "~/lib/format";
import { usePerson } from "~/lib/people";
import { costOf, tokensOf } from "./figures";
import { type Analytics, analyticsQuery } from "./queries";

export function TodayFigures(): ReactNode {
  const { t } = useTranslation();
  const { hasPeople } = usePerson();

  const figuresOf = (today: Analytics["period"]): Record<string, string> => ({
    [t("analytics.cost")]: costOf(today),
    [t("analytics.tokens")]:
      tokensOf(today) === 0 && today.unmeasuredRuns > 0 ? t("analytics.unknown") : formatCompact(tokensOf(today)),
    [t(hasPeople ? "rights.messages" : "analytics.userMessages")]: formatCount(today.userMessages),
    [t("analytics.toolCalls")]: formatCount(today.toolCalls),
  });

  return (
    <Card>
      <QueryState query={useQuery(analyticsQuery(1))}>
        {({ period }) => (
          <dl className="grid grid-cols-2 gap-4 sm:max-xl:grid-cols-4 xl:grid-cols-[auto_auto]">
            {Object.entries(figuresOf(period)).map(([name, figure]) => (
              <div key={name} className="min-w-0">
                <dt className="text-muted">{name}</dt>
                <dd className="font-mono text-lg">{figure}</dd>
              </div>
            ))}
          </dl>
        )}
      </QueryState>
    </Card>
  );
}

import { SentIcon } from "@hugeicons/core-free-icons";
import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";

interface Props<T> {
  query: UseInfiniteQueryResult<T[]>;
  /** What would bring the first delivery. */
  whenEmpty: string;
  children: (delivery: T) => ReactNode;
}

export function DeliveryList<T extends { id: string }>({ query, whenEmpty, children }: Props<T>): ReactNode {
  const { t } = useTranslation();

  const list = (deliveries: T[]): ReactNode => (
    <>
      <ol aria-label={t("triggers.deliveries")} className="divide-y divide-line-subtle rounded-lg border bg-card">
        {deliveries.map((delivery) => (
          <li key={delivery.id} className="grid grid-cols-1 gap-1 p-3">
            {children(delivery)}
          </li>
        ))}
      </ol>
      {query.hasNextPage && (
        <Button className="mt-2" disabled={query.isFetching} onClick={() => query.fetchNextPage()}>
          {t("common.more")}
        </Button>
      )}
    </>
  );

  return (
    <section>
      <SectionHeader title={t("triggers.deliveries")} />
      <QueryState query={query}>
        {(deliveries) =>
          deliveries.length > 0 ? (
            list(deliveries)
          ) : (
            <EmptyState icon={SentIcon} title={t("triggers.noDeliveries")} description={whenEmpty} />
          )
        }
      </QueryState>
    </section>
  );
}

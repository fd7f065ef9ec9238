import { Alert02Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "./Button";
import { EmptyState } from "./EmptyState";

interface Props<T> {
  query: { data: T | undefined; error: Error | null; refetch: () => unknown };
  children: (data: T) => ReactNode;
}

/** Shows a query's loading state, its error or its data. Loaded data stays on screen during an outage. */
export function QueryState<T>({ query, children }: Props<T>): ReactNode {
  const { t } = useTranslation();
  if (query.data !== undefined) return children(query.data);
  if (query.error) {
    const retry = <Button onClick={() => query.refetch()}>{t("common.retry")}</Button>;
    return <EmptyState icon={Alert02Icon} title={t("errors.load")} description={query.error.message} action={retry} />;
  }
  return <Skeleton />;
}

export function Skeleton(): ReactNode {
  const { t } = useTranslation();
  return (
    <div
      role="status"
      aria-label={t("common.loading")}
      className="mx-auto grid w-full max-w-chat content-start gap-3 p-4"
    >
      {["w-2/3", "w-full", "w-1/2"].map((width) => (
        <div key={width} className={`h-4 rounded bg-hover motion-safe:animate-pulse ${width}`} />
      ))}
    </div>
  );
}

import type { UseQueryResult } from "@tanstack/react-query";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";

interface Props<T> {
  query: UseQueryResult<T>;
  /** The form has changed since the query was made. */
  isBehind: boolean;
  /** Shown in place of a result while the form lacks something. */
  hint: string | undefined;
  children: (data: T) => ReactNode;
}

/** What a form's values would have done in the past. An earlier result stays until the next comes, marked as old. */
export function PreviewBox<T>({ query, isBehind, hint, children }: Props<T>): ReactNode {
  const { t } = useTranslation();
  const isBusy = !hint && (isBehind || query.isFetching);

  const content = (): ReactNode => {
    if (hint) return <p className="text-muted">{hint}</p>;
    if (query.data !== undefined) return children(query.data);
    if (isBusy || !query.error) return <p className="text-muted">{t("common.loading")}</p>;
    return (
      <div className="flex items-center justify-between gap-2">
        <p className="wrap-anywhere text-danger">{query.error.message}</p>
        <Button onClick={() => query.refetch()}>{t("common.retry")}</Button>
      </div>
    );
  };

  return (
    <section
      aria-label={t("previews.title")}
      aria-busy={isBusy}
      className={clsx("grid grid-cols-1 gap-1 rounded-lg border bg-panel p-3", isBusy && "border-dashed text-muted")}
    >
      <h3 className="text-muted text-xs">{t("previews.title")}</h3>
      {content()}
    </section>
  );
}

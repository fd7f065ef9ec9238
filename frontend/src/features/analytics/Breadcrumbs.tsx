import { Link } from "@tanstack/react-router";
import { type ReactNode, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import type { AnalyticsSearch } from "./range";

export interface Crumb {
  name: string;
  /** What this level adds to the address. */
  adds: AnalyticsSearch;
}

export function Breadcrumbs({ crumbs }: { crumbs: Crumb[] }): ReactNode {
  const { t } = useTranslation();
  const last = useRef<HTMLSpanElement>(null);
  const depth = useRef(crumbs.length);

  // The bar that was chosen has gone with its level, so the keyboard goes on from here.
  useEffect(() => {
    if (depth.current !== crumbs.length && !document.activeElement?.matches("input, select")) last.current?.focus();
    depth.current = crumbs.length;
  }, [crumbs.length]);

  return (
    <nav aria-label={t("analytics.levels")} className="min-w-0">
      <ol className="flex flex-wrap items-center gap-x-2">
        {[...crumbs.entries()].map(([index, { name }]) => (
          <li key={index} className="flex min-h-8 min-w-0 items-center gap-2">
            {index > 0 && (
              <span aria-hidden className="text-muted">
                ›
              </span>
            )}
            {index === crumbs.length - 1 ? (
              <span
                ref={last}
                tabIndex={-1}
                aria-current="page"
                className="max-w-80 scroll-mt-40 truncate font-heading font-semibold text-base"
              >
                {name}
              </span>
            ) : (
              <Link
                to="/analytics"
                search={Object.assign({}, ...crumbs.slice(0, index + 1).map(({ adds }) => adds))}
                activeOptions={{ exact: true }}
                className="max-w-56 truncate text-link underline"
              >
                {name}
              </Link>
            )}
          </li>
        ))}
      </ol>
    </nav>
  );
}

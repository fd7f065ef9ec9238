import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PreviewBox } from "~/components/domain/PreviewBox";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatCount, formatTimeOrDate } from "~/lib/format";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { useDebounced } from "~/lib/useDebounced";

/** The recorded calls that a rule would have matched. */
export function RulePreview({ rule }: { rule: Schemas["TriedRule"] }): ReactNode {
  const { t } = useTranslation();
  const { value: body, isBehind } = useDebounced(rule);
  const query = useQuery({
    queryKey: ["rule preview", body],
    queryFn: ({ signal }) => call(api.POST("/api/rules/preview", { body, signal })),
    enabled: !!body.pattern.trim(),
    placeholderData: body.pattern.trim() ? keepPreviousData : undefined,
    retry: false,
    gcTime: 0,
  });

  const row = ([place, { sessionKey, tool, action, at }]: [number, Schemas["PastCall"]]): ReactNode => (
    <li key={place} className="flex items-baseline gap-2 border-line-subtle border-t py-1 text-xs">
      {tool !== body.tool && <span className="shrink-0 text-muted">{tool}</span>}
      <code className="wrap-anywhere line-clamp-2 min-w-0 flex-1">{revealHiddenChars(action)}</code>
      <Link
        to="/chat/$sessionKey"
        params={{ sessionKey }}
        title={t("previews.toChat")}
        className="shrink-0 text-link underline"
      >
        {formatTimeOrDate(at)}
      </Link>
    </li>
  );

  return (
    <PreviewBox query={query} isBehind={isBehind} hint={rule.pattern.trim() ? undefined : t("previews.rule.hint")}>
      {({ matched, tried, calls }) => (
        <>
          <p role="status">
            {tried === 0
              ? t("previews.rule.noCalls")
              : t("previews.rule.matched", { matched: formatCount(matched), tried: formatCount(tried), count: tried })}
          </p>
          {calls.length > 0 && <ul className="max-h-40 overflow-y-auto">{[...calls.entries()].map(row)}</ul>}
          {matched > calls.length && (
            <p className="text-muted text-xs">{t("previews.rule.latest", { shown: calls.length })}</p>
          )}
        </>
      )}
    </PreviewBox>
  );
}

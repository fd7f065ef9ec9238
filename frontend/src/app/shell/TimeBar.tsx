// The time travel controls, which show a screen as it was at an earlier position in the log.

import { Clock01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useLocation, useNavigate } from "@tanstack/react-router";
import { type ReactNode, useCallback } from "react";
import { useTranslation } from "react-i18next";
import { Scrubber } from "~/components/domain/Scrubber";
import { Button } from "~/components/ui/Button";
import { DateField } from "~/components/ui/DateField";
import { Icon } from "~/components/ui/Icon";
import { reportFailure } from "~/components/ui/Toasts";
import { causesQuery } from "~/features/audit/queries";
import { api, call } from "~/lib/api/client";
import { type AsOf, useAsOf } from "~/lib/asOf";
import { endOfMinute, formatDateTime, toLocalInput } from "~/lib/format";

/** Whether the screen at this address can show the past. */
export function useSupportsTimeTravel(): boolean {
  return /^\/(tasks|jobs|triggers|webhooks|agents|conductor|operations|budgets|crews|files|projects|suites|settings\/channels|(tasks|crews|dispatches|compare|replays|projects|suites|suite-runs)\/.*|chat\/[^/]+)$/.test(
    useLocation().pathname,
  );
}

export function useTimeTravel(): { go: (at: AsOf) => void; goToTime: (until?: number) => void } {
  const { t } = useTranslation();
  const navigate = useNavigate();
  // On these screens the address says which folder, file or tab is to be shown at the other moment.
  const keepsSearch = /^\/(files|projects|tasks)\b/.test(useLocation().pathname);
  const go = useCallback(
    (at: AsOf) => void navigate({ to: ".", search: (old: object) => ({ ...(keepsSearch && old), at }), replace: true }),
    [navigate, keepsSearch],
  );
  const goToTime = (until?: number): void => {
    call(api.GET("/api/audit/entries", { params: { query: { types: "*", limit: 1, until } } })).then(
      ({ entries }) => go(entries[0]?.position ?? 0),
      (error: Error) => reportFailure(t("errors.load"), error),
    );
  };
  return { go, goToTime };
}

/** The status line's button that starts time travel. */
export function TimeButton(): ReactNode {
  const { t } = useTranslation();
  const { goToTime } = useTimeTravel();
  return (
    <button
      type="button"
      onClick={() => goToTime()}
      className="flex min-h-6 shrink-0 items-center gap-2 hover:text-text"
    >
      <Icon icon={Clock01Icon} size={14} />
      {t("time.travel")}
    </button>
  );
}

export function TimeBar(): ReactNode {
  const { t } = useTranslation();
  const at = useAsOf() ?? 0;
  const { go, goToTime } = useTimeTravel();

  const log = useQuery({
    queryKey: ["head"],
    queryFn: () => call(api.GET("/api/log", { params: { query: { limit: 1 } } })),
    gcTime: 0,
  });

  const found = useQuery({ ...causesQuery(at), enabled: at > 0 }).data?.[0];
  const event = at > 0 ? found : undefined;

  const description = event
    ? t("time.asOf", { when: formatDateTime(event.at), sentence: event.sentence })
    : t("time.beginning");

  return (
    <section
      aria-label={t("time.travel")}
      className="grid grid-cols-1 gap-1 border-warning border-b-2 bg-warning/10 px-4 py-2"
    >
      <div className="flex items-center gap-3">
        <p className="line-clamp-2 min-w-0 flex-1 md:line-clamp-1">
          <strong className="mr-2 text-warning">{t("time.past")}</strong>
          {description}
        </p>
        <DateField
          type="datetime-local"
          aria-label={t("time.pick")}
          className="max-md:hidden"
          value={toLocalInput(event && Date.parse(event.at))}
          onChange={(typed) => {
            if (typed) goToTime(endOfMinute(typed));
          }}
        />
        <Button onClick={() => go(undefined)}>{t("time.now")}</Button>
      </div>
      <Scrubber steps={Math.max(log.data?.head ?? 0, at) + 1} step={at} onStep={go} valueText={description} />
    </section>
  );
}

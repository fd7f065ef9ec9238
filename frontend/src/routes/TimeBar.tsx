// The one control that puts the chats, the board, the crews and their like at a past moment.

import { Clock01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useLocation, useNavigate } from "@tanstack/react-router";
import { type ReactNode, useCallback } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { DateField } from "~/components/DateField";
import { Icon } from "~/components/Icon";
import { Scrubber } from "~/components/Scrubber";
import { reportFailure } from "~/components/Toasts";
import { causesQuery } from "~/features/audit/queries";
import { api, call } from "~/lib/api";
import { endOfMinute, formatMoment, toLocalInput } from "~/lib/format";
import { type At, useAt } from "~/lib/moment";

/** Whether the screen at this address can show the past. */
export function useCanTravel(): boolean {
  return /^\/(tasks|jobs|agents|conductor|operations|budgets|crews|(crews|dispatches|compare)\/.*|chat\/[^/]+)$/.test(
    useLocation().pathname,
  );
}

function useTravel(): { go: (at: At) => void; goToTime: (until?: number) => void } {
  const [{ t }, navigate] = [useTranslation(), useNavigate()];
  const go = useCallback((at: At) => void navigate({ to: ".", search: { at }, replace: true }), [navigate]);
  const goToTime = (until?: number): void => {
    call(api.GET("/api/audit/entries", { params: { query: { types: "*", limit: 1, until } } })).then(
      ({ entries }) => go(entries[0]?.position ?? 0),
      (error: Error) => reportFailure(t("errors.load"), error),
    );
  };
  return { go, goToTime };
}

/** For the status line. */
export function TimeButton(): ReactNode {
  const [{ t }, { goToTime }] = [useTranslation(), useTravel()];
  return (
    <button
      type="button"
      onClick={() => goToTime()}
      className="flex min-h-6 shrink-0 items-center gap-2 hover:text-text"
    >
      <Icon icon={Clock01Icon} size={14} />
      <span className="max-sm:sr-only">{t("time.travel")}</span>
    </button>
  );
}

export function TimeBar(): ReactNode {
  const [{ t }, at = 0, { go, goToTime }] = [useTranslation(), useAt(), useTravel()];
  const log = useQuery({
    queryKey: ["head"],
    queryFn: () => call(api.GET("/api/log", { params: { query: { limit: 1 } } })),
    gcTime: 0,
  });
  const found = useQuery({ ...causesQuery(at), enabled: at > 0 }).data?.[0];
  const event = at > 0 ? found : undefined;
  const moment = event
    ? t("time.asOf", { when: formatMoment(event.at), sentence: event.sentence })
    : t("time.beginning");
  return (
    <section
      aria-label={t("time.travel")}
      className="grid grid-cols-1 gap-1 border-warning border-b-2 bg-warning/10 px-4 py-2"
    >
      <div className="flex items-center gap-3">
        <p className="line-clamp-2 min-w-0 flex-1 md:line-clamp-1">
          <strong className="mr-2 text-warning">{t("time.past")}</strong>
          {moment}
        </p>
        <DateField
          type="datetime-local"
          aria-label={t("time.pick")}
          className="max-md:hidden"
          value={toLocalInput(event && Date.parse(event.at))}
          onChange={(typed) => typed && goToTime(endOfMinute(typed))}
        />
        <Button onClick={() => go(undefined)}>{t("time.now")}</Button>
      </div>
      <Scrubber steps={Math.max(log.data?.head ?? 0, at) + 1} step={at} onStep={go} valueText={moment} />
    </section>
  );
}

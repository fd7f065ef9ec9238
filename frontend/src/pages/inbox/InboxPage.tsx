import { InboxIcon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { NoBackendNotice } from "~/app/requirements";
import { Page } from "~/app/shell/Page";
import { NotificationPermission } from "~/components/domain/NotificationPermission";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { EmptyState } from "~/components/ui/EmptyState";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { TodayFigures } from "~/features/analytics/TodayFigures";
import { dismiss, undoDismissal } from "~/features/inbox/dismissal";
import { ItemFrame } from "~/features/inbox/ItemFrame";
import { ItemHeader } from "~/features/inbox/ItemHeader";
import { type InboxItem, inboxQuery, needsUser } from "~/features/inbox/queries";
import { RunningNow } from "~/features/inbox/RunningNow";
import { useCursor } from "~/features/inbox/useCursor";
import { useSoughtItem } from "~/features/inbox/useSoughtItem";
import { usePerson } from "~/lib/people";
import { keysLabel, SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { StartWorkButton } from "~/pages/work/StartWorkButton";
import { ItemBody } from "./ItemBody";

const MORE = "shrink-0 text-link text-xs underline";

export function InboxPage(): ReactNode {
  const { t } = useTranslation();
  const { canAct } = usePerson();
  const query = useQuery(inboxQuery);
  const { items = [], unlisted = 0 } = query.data ?? {};
  const needed = items.filter(needsUser);
  const results = items.filter((item) => !needsUser(item));
  const ordered = [...needed, ...results];
  const cursor = useCursor(ordered);
  const isSoughtItemGone = useSoughtItem(ordered, cursor) && query.isSuccess && unlisted === 0;

  const dismissResults = useMutation({ mutationFn: () => dismiss(results) });
  useShortcut(SHORTCUTS.inbox.dismissResults, canAct && !dismissResults.isPending && (() => dismissResults.mutate()));
  useShortcut(SHORTCUTS.inbox.undoDismissal, undoDismissal);

  const list = (listed: InboxItem[]): ReactNode => (
    <ul className="divide-y divide-line-subtle rounded-lg border bg-card">
      {listed.map((item) => (
        <ItemFrame key={item.id} item={item} index={ordered.indexOf(item)} cursor={cursor}>
          <ItemHeader item={item} />
          <ItemBody item={item} isCurrent={cursor.id === item.id} />
        </ItemFrame>
      ))}
    </ul>
  );

  const empty = (
    <Card padding="none">
      <EmptyState
        icon={InboxIcon}
        title={t("inbox.empty")}
        description={t("inbox.emptyDetail")}
        action={<NotificationPermission />}
      />
    </Card>
  );
  const hint = items.length > 0 && (
    <p className="pointer-coarse:hidden text-muted text-xs max-sm:hidden">{t("inbox.hint")}</p>
  );
  const dismissAll = (
    <Button
      variant="quiet"
      className="-my-1"
      disabled={dismissResults.isPending}
      onClick={() => dismissResults.mutate()}
    >
      {t("inbox.dismissResults")}
      <kbd aria-hidden className="pointer-coarse:hidden font-normal text-xs max-sm:hidden">
        {keysLabel(SHORTCUTS.inbox.dismissResults.join())}
      </kbd>
    </Button>
  );

  return (
    <Page wide actions={<StartWorkButton />}>
      <NoBackendNotice />
      {isSoughtItemGone && <Notice tone="info" title={t("phone.itemGone")} detail={t("phone.itemGoneDetail")} />}
      <div className="grid grid-cols-1 items-start gap-6 xl:grid-cols-[minmax(0,1fr)_21rem] xl:grid-rows-[auto_1fr] xl:p-2">
        <section aria-label={t("inbox.needsYou")}>
          <SectionHeader title={t("inbox.needsYou")} action={hint} />
          <QueryState query={query}>{() => (needed.length > 0 ? list(needed) : empty)}</QueryState>
          {unlisted > 0 && <p className="mt-2 text-muted text-xs">{t("inbox.unlisted", { number: unlisted })}</p>}
        </section>
        <div className="grid grid-cols-1 gap-6 xl:row-span-2">
          <section aria-label={t("inbox.running")}>
            <SectionHeader
              title={t("inbox.running")}
              action={
                <Link to="/operations" className={MORE}>
                  {t("inbox.watch")}
                </Link>
              }
            />
            <RunningNow />
          </section>
          <section aria-label={t("inbox.today")}>
            <SectionHeader
              title={t("inbox.today")}
              action={
                <Link to="/analytics" search={{ days: 1 }} className={MORE}>
                  {t("inbox.moreFigures")}
                </Link>
              }
            />
            <TodayFigures />
          </section>
        </div>
        {results.length > 0 && (
          <section aria-label={t("inbox.results")}>
            <SectionHeader title={t("inbox.results")} action={canAct && dismissAll} />
            {list(results)}
          </section>
        )}
      </div>
    </Page>
  );
}

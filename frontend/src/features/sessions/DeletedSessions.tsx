// The sessions that were deleted, each to be restored or erased.

import { Delete02Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { reportFailure, showToast } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { formatTimeOrDate } from "~/lib/format";
import { type Erasure, eraseSession } from "./actions";
import { ErasureChoices } from "./ErasureChoices";
import { type Session, titleOf } from "./queries";

function EraseDialog({ session, onClose }: { session: Session; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const [erasure, setErasure] = useState<Erasure>({});
  return (
    <ConfirmDialog
      label={t("sessions.eraseTitle")}
      action={t("sessions.erase")}
      effect={t("sessions.eraseEffect")}
      run={() => eraseSession(session.key, erasure)}
      onClose={onClose}
    >
      <p className="wrap-anywhere line-clamp-3 font-medium">{titleOf(session)}</p>
      <ErasureChoices session={session} erasure={erasure} onChange={setErasure} />
    </ConfirmDialog>
  );
}

export function DeletedSessions(): ReactNode {
  const { t } = useTranslation();
  const [erasing, setErasing] = useState<Session>();

  const query = useInfiniteQuery({
    queryKey: ["deleted-sessions"],
    queryFn: ({ pageParam: before }) =>
      call(api.GET("/api/sessions", { params: { query: { deleted: true, before } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.nextBefore,
    select: (data) => data.pages.flatMap((page) => page.sessions),
    meta: refetchOn("session."),
  });

  const restore = useMutation({
    mutationFn: ({ key }: Session) => call(api.POST("/api/sessions/{key}/restore", { params: { path: { key } } })),
    onSuccess: (_, session) => showToast({ title: t("sessions.undeleted"), detail: titleOf(session) }, 5000),
    onError: (error) => reportFailure(t("errors.changeSession"), error),
  });

  const list = (sessions: Session[]): ReactNode =>
    sessions.length === 0 ? (
      <EmptyState icon={Delete02Icon} title={t("sessions.noneDeleted")} description={t("sessions.deletedLead")} />
    ) : (
      <div className="grid gap-4">
        <p className="text-muted">{t("sessions.deletedLead")}</p>
        <Card padding="none">
          {sessions.map((session) => (
            <SettingsRow
              key={session.key}
              label={titleOf(session)}
              description={t("history.facts", {
                count: session.chatMessageCount,
                created: formatTimeOrDate(session.createdAt),
              })}
            >
              {({ "aria-labelledby": title }) => (
                <>
                  <Button aria-describedby={title} onClick={() => restore.mutate(session)}>
                    {t("sessions.undelete")}
                  </Button>
                  <Button aria-describedby={title} onClick={() => setErasing(session)}>
                    {t("sessions.erase")}
                  </Button>
                </>
              )}
            </SettingsRow>
          ))}
        </Card>
        {query.hasNextPage && (
          <Button variant="quiet" onClick={() => query.fetchNextPage()}>
            {t("common.more")}
          </Button>
        )}
      </div>
    );

  return (
    <>
      <QueryState query={query}>{list}</QueryState>
      {erasing && <EraseDialog session={erasing} onClose={() => setErasing(undefined)} />}
    </>
  );
}

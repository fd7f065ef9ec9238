// The sessions that were deleted, each to be restored or erased.

import { Delete02Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Card } from "~/components/Card";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { EmptyState } from "~/components/EmptyState";
import { Loaded } from "~/components/Loaded";
import { SettingsRow } from "~/components/SettingsRow";
import { report, reportFailure } from "~/components/Toasts";
import { api, call } from "~/lib/api";
import { formatWhen } from "~/lib/format";
import { following } from "~/lib/queries";
import { ErasureChoices } from "./ErasureChoices";
import { type Erasure, eraseSession, type Session, titleOf } from "./queries";

function EraseDialog({ session, onClose }: { session: Session; onClose: () => void }): ReactNode {
  const [{ t }, [erasure, setErasure]] = [useTranslation(), useState<Erasure>({})];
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
  const [{ t }, [erasing, setErasing]] = [useTranslation(), useState<Session>()];
  const query = useInfiniteQuery({
    queryKey: ["deleted-sessions"],
    queryFn: ({ pageParam: before }) =>
      call(api.GET("/api/sessions", { params: { query: { deleted: true, before } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.nextBefore,
    select: (data) => data.pages.flatMap((page) => page.sessions),
    meta: following("session."),
  });
  const restore = useMutation({
    mutationFn: ({ key }: Session) => call(api.POST("/api/sessions/{key}/restore", { params: { path: { key } } })),
    onSuccess: (_, session) => report({ title: t("sessions.undeleted"), detail: titleOf(session) }, 5000),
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
                created: formatWhen(session.createdAt),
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
          <Button look="quiet" onClick={() => query.fetchNextPage()}>
            {t("common.more")}
          </Button>
        )}
      </div>
    );
  return (
    <>
      <Loaded query={query}>{list}</Loaded>
      {erasing && <EraseDialog session={erasing} onClose={() => setErasing(undefined)} />}
    </>
  );
}

import { BubbleChatIcon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SettingsRow } from "~/components/ui/SettingsRow";
import type { Schemas } from "~/lib/api/client";
import { api, call } from "~/lib/api/client";
import { formatCost, formatDateTime, formatTimeOrDate } from "~/lib/format";
import type { User } from "~/lib/people";
import { LookDialog } from "./LookDialog";

/** A person's chats, without anything that was written in them. */
export function PrivateChats({ user: { id, name } }: { user: User }): ReactNode {
  const { t } = useTranslation();
  const [opening, setOpening] = useState<string>();
  const query = useInfiniteQuery({
    queryKey: ["private chats", id],
    queryFn: ({ pageParam: before }) =>
      call(api.GET("/api/users/{id}/chats", { params: { path: { id }, query: { before } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.nextBefore,
    select: (data) => data.pages.flatMap((page) => page.chats),
    // An admin is sent no events of these chats.
    gcTime: 0,
    refetchOnWindowFocus: "always",
  });

  const row = ({ key, createdAt, updatedAt, turns, costUsd }: Schemas["PrivateChat"]): ReactNode => (
    <SettingsRow
      key={key}
      label={t("looks.begun", { when: formatDateTime(createdAt) })}
      description={[
        t("looks.facts", { turns, when: formatTimeOrDate(updatedAt) }),
        costUsd !== null && formatCost(costUsd),
      ]
        .filter(Boolean)
        .join(" · ")}
    >
      {({ "aria-labelledby": title }) => (
        <Button aria-describedby={title} onClick={() => setOpening(key)}>
          {t("looks.open")}
        </Button>
      )}
    </SettingsRow>
  );

  return (
    <>
      <QueryState query={query}>
        {(chats) =>
          chats.length === 0 ? (
            <EmptyState icon={BubbleChatIcon} title={t("looks.none", { name })} />
          ) : (
            <Card padding="none">{chats.map(row)}</Card>
          )
        }
      </QueryState>
      {query.hasNextPage && (
        <Button variant="quiet" disabled={query.isFetching} onClick={() => query.fetchNextPage()}>
          {t("common.more")}
        </Button>
      )}
      {opening && <LookDialog sessionKey={opening} owner={name} onClose={() => setOpening(undefined)} />}
    </>
  );
}

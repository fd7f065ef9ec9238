import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { ListItem } from "~/components/ui/ListItem";
import { QueryState } from "~/components/ui/QueryState";
import type { AsOf } from "~/lib/asOf";
import { formatTimeOrDate } from "~/lib/format";
import { projectSessionsQuery, titleOf } from "./queries";
import { SessionMarks } from "./SessionMarks";

export function ProjectChats({ projectId, at }: { projectId: string; at: AsOf }): ReactNode {
  const { t } = useTranslation();
  const query = useInfiniteQuery(projectSessionsQuery(projectId, at));
  return (
    <QueryState query={query}>
      {(sessions) =>
        sessions.length === 0 ? (
          <p className="text-muted">{t("projects.noChats")}</p>
        ) : (
          <div className="relative -mx-3 max-h-96 overflow-y-auto">
            {sessions.map((session) => (
              <ListItem
                key={session.key}
                dense
                to="/chat/$sessionKey"
                params={{ sessionKey: session.key }}
                label={titleOf(session)}
                trailing={<SessionMarks session={session}>{formatTimeOrDate(session.updatedAt)}</SessionMarks>}
              />
            ))}
            {query.hasNextPage && (
              <Button variant="quiet" disabled={query.isFetching} onClick={() => query.fetchNextPage()}>
                {t("common.more")}
              </Button>
            )}
          </div>
        )
      }
    </QueryState>
  );
}

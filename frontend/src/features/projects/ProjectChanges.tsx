// The turns that changed a project's files. Each opens its diff.

import { FileEditIcon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ChangeReview } from "~/components/domain/changes/ChangeReview";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SplitViewRow } from "~/components/ui/SplitView";
import { WideDialog } from "~/components/ui/WideDialog";
import { api, call, type Schemas } from "~/lib/api/client";
import type { AsOf } from "~/lib/asOf";
import { formatDateTime } from "~/lib/format";
import { changingTurnsQuery } from "./queries";

type Turn = Schemas["ChangingTurn"];

interface Props {
  projectId: string;
  at: AsOf;
}

function TurnDiff({ turn: { runId, sessionKey }, projectId, at }: Props & { turn: Turn }): ReactNode {
  const { t } = useTranslation();
  const load = (path?: string): Promise<Schemas["ChangeList"]> =>
    call(api.GET("/api/runs/{id}/changes", { params: { path: { id: runId }, query: { path, at: at?.toString() } } }));
  const query = useQuery({ queryKey: ["project turn diff", runId, at], queryFn: () => load(), gcTime: 0 });

  return (
    <>
      <Link to="/chat/$sessionKey" params={{ sessionKey }} className="justify-self-start text-link underline">
        {t("dispatches.openChat")}
      </Link>
      <QueryState query={query}>
        {(list) => <ChangeReview list={list} loadFile={load} projectId={projectId} />}
      </QueryState>
    </>
  );
}

export function ProjectChanges({ projectId, at }: Props): ReactNode {
  const { t } = useTranslation();
  const query = useInfiniteQuery(changingTurnsQuery(projectId, at));
  const [openId, setOpenId] = useState<string>();
  const open = query.data?.find(({ runId }) => runId === openId);
  // An untitled chat has its key as its title.
  const titleOf = ({ title, sessionKey }: Turn): string => (title === sessionKey ? t("sessions.untitled") : title);

  const row = (turn: Turn): ReactNode => {
    const { files, addedLines, removedLines, undone, missed } = turn.changes;
    const facts = [
      formatDateTime(turn.at),
      t("projects.changedFiles", { count: files }),
      undone && t("projects.undone"),
      missed,
    ];
    return (
      <SplitViewRow
        key={turn.runId}
        label={titleOf(turn)}
        detail={facts.filter(Boolean).join(" · ")}
        trailing={<code>{`+${addedLines} −${removedLines}`}</code>}
        onClick={() => setOpenId(turn.runId)}
      />
    );
  };

  return (
    <>
      <QueryState query={query}>
        {(turns) =>
          turns.length === 0 && !query.hasNextPage ? (
            <EmptyState
              icon={FileEditIcon}
              title={t("projects.noChanges")}
              description={t("projects.noChangesDetail")}
            />
          ) : (
            <Card padding="small">
              {turns.map(row)}
              {query.hasNextPage && (
                <Button variant="quiet" disabled={query.isFetching} onClick={() => query.fetchNextPage()}>
                  {t("common.more")}
                </Button>
              )}
            </Card>
          )
        }
      </QueryState>
      {open && (
        <WideDialog label={titleOf(open)} onClose={() => setOpenId(undefined)}>
          <TurnDiff turn={open} projectId={projectId} at={at} />
        </WideDialog>
      )}
    </>
  );
}

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { WorktreeButton } from "~/components/domain/worktrees/WorktreeButton";
import { Panel } from "~/components/ui/Panel";
import { QueryState } from "~/components/ui/QueryState";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import type { AsOf } from "~/lib/asOf";
import { formatTimeOrDate } from "~/lib/format";
import { openWorktreesQuery } from "./queries";

interface Props {
  projectId: string;
  at: AsOf;
  renderChat: (sessionKey: string) => ReactNode;
}

export function OpenWorktrees({ projectId, at, renderChat }: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <Panel title={t("worktrees.open")}>
      <QueryState query={useQuery(openWorktreesQuery(projectId, at))}>
        {(worktrees) =>
          worktrees.length === 0 ? (
            <p className="text-muted">{t("worktrees.none")}</p>
          ) : (
            <div className="relative grid max-h-96 grid-cols-1 gap-2 overflow-y-auto">
              <ShowMoreList items={worktrees}>
                {({ id, sessionKey, branch, createdAt }) => (
                  <div key={id} className="flex items-center gap-3">
                    <div className="grid min-w-0 flex-1 grid-cols-1">
                      {renderChat(sessionKey)}
                      <p className="truncate text-muted text-xs">
                        {formatTimeOrDate(createdAt)} · <code>{branch}</code>
                      </p>
                    </div>
                    <WorktreeButton id={id} isCompact />
                  </div>
                )}
              </ShowMoreList>
            </div>
          )
        }
      </QueryState>
    </Panel>
  );
}

// The review of a turn's or a whole chat's changes, with undo.

import { ViewIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ChangeReview } from "~/components/domain/changes/ChangeReview";
import type { ChangedFile } from "~/components/domain/changes/changeList";
import { IconButton } from "~/components/ui/Button";
import { QueryState } from "~/components/ui/QueryState";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import type { Schemas } from "~/lib/api/client";
import type { AsOf } from "~/lib/asOf";
import { usePerson } from "~/lib/people";
import { rightsIn } from "~/lib/sharing";
import { changesQuery, fetchChanges } from "./queries";
import { UndoBar } from "./UndoBar";

interface Props {
  session: Schemas["Session"];
  at: AsOf;
  /** Without it, only the whole chat's changes are shown. */
  turn?: Schemas["Turn"];
  /** The user has chosen no turn, so `turn` is the latest that changed something. */
  isLatest: boolean;
  extent: "turn" | "chat";
  onExtent: (extent: "turn" | "chat") => void;
  onComments: (message: string) => Promise<void>;
  onOpenFile: (path: string) => void;
}

export function ChatChanges({
  session,
  at,
  turn,
  isLatest,
  extent,
  onExtent,
  onComments,
  onOpenFile,
}: Props): ReactNode {
  const { t } = useTranslation();
  const [chosen, setChosen] = useState<string[]>([]);
  const shownTurn = extent === "turn" ? turn : undefined;
  const source = { sessionKey: session.key, runId: shownTurn?.run.id, at };
  const query = useQuery(changesQuery(source));
  const files = query.data?.changes ?? [];
  const canChange = rightsIn(session.access, usePerson()).canTakePart && at === undefined;
  const undoable = canChange && files.length > 0 ? shownTurn?.changes : undefined;

  const fileActions = ({ path, kind }: ChangedFile): ReactNode => (
    <>
      {kind !== "deleted" && (
        <IconButton icon={ViewIcon} label={t("viewers.open", { path })} onClick={() => onOpenFile(path)} />
      )}
      {undoable && !undoable.undone && files.length > 1 && (
        <label title={t("undo.choose", { path })} className="grid size-8 shrink-0 place-items-center">
          <input
            type="checkbox"
            aria-label={t("undo.choose", { path })}
            className="size-4 accent-accent"
            checked={chosen.includes(path)}
            onChange={({ target }) =>
              setChosen(target.checked ? [...chosen, path] : chosen.filter((other) => other !== path))
            }
          />
        </label>
      )}
    </>
  );

  return (
    <>
      {turn && (
        <div className="flex shrink-0 flex-wrap items-center gap-2 border-line-subtle border-b px-3 py-2">
          <div className="mr-auto">
            <SegmentedControl
              label={t("changes.pane.extent")}
              choices={[
                ["turn", t(isLatest ? "changes.pane.latestTurn" : "changes.pane.thisTurn")],
                ["chat", t("changes.pane.wholeChat")],
              ]}
              value={extent}
              onChange={onExtent}
            />
          </div>
          {undoable && (
            <UndoBar
              sessionKey={session.key}
              runId={turn.run.id}
              changes={undoable}
              chosen={files.filter(({ path }) => chosen.includes(path))}
              onUndone={() => setChosen([])}
            />
          )}
          {shownTurn?.text && (
            <p dir="auto" className="w-full truncate text-muted text-xs">
              {shownTurn.text.slice(0, 200)}
            </p>
          )}
        </div>
      )}
      <div key={extent} className="relative min-h-0 flex-1 overflow-y-auto">
        <QueryState query={query}>
          {(list) => (
            <div className="p-3">
              <ChangeReview
                list={list}
                loadFile={(path) => fetchChanges(source, path)}
                projectId={session.projectId ?? undefined}
                worktreeId={session.worktreeId ?? undefined}
                commentsAbout={session.chatKey}
                onComments={canChange ? onComments : undefined}
                fileActions={fileActions}
              />
            </div>
          )}
        </QueryState>
      </div>
    </>
  );
}

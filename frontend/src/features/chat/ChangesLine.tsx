import { FileEditIcon } from "@hugeicons/core-free-icons";
import { useMatch, useNavigate } from "@tanstack/react-router";
import { type ReactNode, use } from "react";
import { useTranslation } from "react-i18next";
import { ChangeTotals } from "~/components/domain/changes/ChangeTotals";
import { Icon } from "~/components/ui/Icon";
import type { Schemas } from "~/lib/api/client";
import { showInFolderPane } from "~/lib/folderPane";
import { TranscriptContext } from "./transcriptContext";

interface Props {
  session: string;
  run: Schemas["Run"];
  changes: Schemas["TurnChanges"];
}

/** What a turn did to files, as a button that opens the review. */
export function ChangesLine({ session: sessionKey, run, changes }: Props): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { at } = use(TranscriptContext);
  const openChat = useMatch({ from: "/chat/$sessionKey", shouldThrow: false })?.params.sessionKey;

  const review = (): void => {
    showInFolderPane({ sessionKey, tab: "changes", runId: run.id, extent: "turn" });
    if (openChat === sessionKey) return;
    void navigate({ to: "/chat/$sessionKey", params: { sessionKey }, search: { at, turn: run.position } });
  };

  return (
    <button
      type="button"
      onClick={review}
      className="mt-1 flex min-h-8 flex-wrap items-center gap-x-2 justify-self-start rounded-lg border px-2 text-left text-xs hover:border-muted"
    >
      <Icon icon={FileEditIcon} size={14} className="text-muted" />
      {changes.files > 0 && <ChangeTotals totals={changes} />}
      {changes.missed && <span className="text-warning">{t("changes.missed")}</span>}
      {changes.undoId && (
        <span className="text-warning">{t(changes.undone ? "undo.undone" : "undo.partlyUndone")}</span>
      )}
    </button>
  );
}

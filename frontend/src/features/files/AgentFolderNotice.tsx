import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { RestartNotice } from "~/components/domain/Restart";
import { Button } from "~/components/ui/Button";
import { Notice } from "~/components/ui/Notice";
import { api, call } from "~/lib/api/client";

/**
 * Warns that the agent works in a different folder than Files shows, and offers to move it. This happens with a gateway
 * that Studio neither set up nor started.
 */
export function AgentFolderNotice({ folder, isElsewhere }: { folder: string; isElsewhere: boolean }): ReactNode {
  const { t } = useTranslation();

  const move = useMutation({
    mutationFn: () => call(api.PATCH("/api/hermes-config", { body: { config: { terminal: { cwd: folder } } } })),
  });

  if (!isElsewhere && !move.isSuccess) return null;

  return (
    <div className="p-3">
      {move.isSuccess ? (
        <RestartNotice title={t("files.agentMoves")} onDone={move.reset} />
      ) : (
        <Notice
          tone={move.error ? "error" : "info"}
          title={t("files.agentElsewhere")}
          detail={move.error?.message ?? t("files.agentElsewhereDetail", { folder })}
          actions={
            <Button disabled={move.isPending} onClick={() => move.mutate()}>
              {t("files.moveAgent")}
            </Button>
          }
        />
      )}
    </div>
  );
}

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Notice } from "~/components/Notice";
import { RestartNotice } from "~/components/Restart";
import { api, call } from "~/lib/api";

/** For a gateway that Studio neither set up nor started. */
export function AgentElsewhere({ folder, isElsewhere }: { folder: string; isElsewhere: boolean }): ReactNode {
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

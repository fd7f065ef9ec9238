import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { QueryState } from "~/components/ui/QueryState";
import { WideDialog } from "~/components/ui/WideDialog";
import { useAsOf } from "~/lib/asOf";
import { worktreeQuery } from "./queries";
import { WorktreeReview } from "./WorktreeReview";

export function WorktreeDialog({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  return (
    <WideDialog label={t("worktrees.review")} onClose={onClose}>
      <QueryState query={useQuery(worktreeQuery(id, useAsOf()))}>
        {(worktree) => <WorktreeReview worktree={worktree} />}
      </QueryState>
    </WideDialog>
  );
}

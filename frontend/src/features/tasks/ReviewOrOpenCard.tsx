import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { AnswerButton } from "~/components/domain/AnswerButton";
import { SHORTCUTS } from "~/lib/shortcuts";
import { useAttempts } from "./attempts";
import { ReviewActions } from "./ReviewActions";

/** A card's review away from the card. Accepting would leave a worktree unmerged, so such a card is opened instead. */
export function ReviewOrOpenCard({ id, hasRun }: { id: string; hasRun: boolean }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { query, hasOpenWorktree } = useAttempts(id, hasRun);
  if (query.isLoading) return null;
  if (!hasOpenWorktree) return <ReviewActions id={id} canAccept canRequestChanges={hasRun} />;

  return (
    <AnswerButton
      keys={SHORTCUTS.inbox.accept}
      variant="attention"
      onClick={() => navigate({ to: "/tasks/$id", params: { id } })}
    >
      {t("worktrees.review")}
    </AnswerButton>
  );
}

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { WorktreeReview } from "~/components/domain/worktrees/WorktreeReview";
import type { Schemas } from "~/lib/api/client";
import { AttemptComparison } from "./AttemptComparison";
import type { Attempt } from "./attempts";
import { CheckResult } from "./CheckResult";

/** The check and the worktree of a card's run, or the comparison if several agents tried it. */
export function CardAttempts({ attempts, agents }: { attempts: Attempt[]; agents: Schemas["Agent"][] }): ReactNode {
  const { t } = useTranslation();
  if (attempts.length > 1) {
    return attempts.some(({ worktree }) => worktree) && <AttemptComparison attempts={attempts} agents={agents} />;
  }
  const { check, timesSentBack = 0, worktree } = attempts[0] ?? {};
  return (
    <>
      {check && <CheckResult check={check} timesSentBack={timesSentBack} />}
      {worktree && (
        <section aria-label={t("worktrees.one")}>
          <WorktreeReview worktree={worktree} />
        </section>
      )}
    </>
  );
}

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Markdown } from "~/components/markdown/Markdown";
import { Diff } from "~/components/ui/Diff";
import type { Comparison } from "./queries";
import { ComparisonSection, Sides } from "./Sides";

/** The lines of a unified diff that are text, without its headers and its notes on line endings. */
function textLinesOf(diff: string): string {
  return diff.slice(Math.max(diff.search(/^@@/m), 0)).replace(/^(@@ -1[, ].*|\\ .*)$/gm, "");
}

export function ComparedReplies({ comparison }: { comparison: Comparison }): ReactNode {
  const { t } = useTranslation();
  const { original, replay, replyDiff, isFromFile } = comparison;
  const isComparable = replay.run.endedAt != null && !!replay.reply && !!original.reply;

  return (
    <ComparisonSection title={t("replays.replies")}>
      {isComparable &&
        (replyDiff ? <Diff text={textLinesOf(replyDiff)} /> : <p className="text-muted">{t("replays.sameReply")}</p>)}
      <Sides>
        {(side) => {
          const { reply, run } = comparison[side];
          if (reply) return <Markdown text={reply} streaming={false} />;
          if (isFromFile && side === "original") return <p className="text-muted">{t("replays.noReplyInFile")}</p>;
          return <p className="text-muted">{t(run.endedAt == null ? "replays.noReplyYet" : "replays.noReply")}</p>;
        }}
      </Sides>
    </ComparisonSection>
  );
}

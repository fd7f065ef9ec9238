import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Markdown } from "~/components/markdown/Markdown";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { AuditTrail } from "~/features/audit/AuditTrail";
import type { AuditEntry } from "~/features/audit/queries";
import { CardSection } from "~/features/tasks/CardSection";
import { CommentForm } from "~/features/tasks/CommentForm";
import type { Task } from "~/features/tasks/queries";
import { useAsOf } from "~/lib/asOf";
import { useIsReadOnly } from "~/lib/rights";

const SHOWN = ["comments", "all"] as const;

function CommentText({ entry: { type, payload } }: { entry: AuditEntry }): ReactNode {
  if (type !== "task.commented") return null;
  return (
    <div className="mr-2 mb-2 ml-7.5 rounded-lg border border-line-subtle bg-bg px-3 py-2">
      <Markdown text={String(payload.text)} streaming={false} />
    </div>
  );
}

/** A card's comments, alone or among all else that has happened to it. The newest is first. */
export function CardFeed({ task, runner }: { task: Task; runner: string | undefined }): ReactNode {
  const { t } = useTranslation();
  const at = useAsOf()?.toString();
  const readOnly = useIsReadOnly();
  const [shown, setShown] = useState<(typeof SHOWN)[number]>("comments");
  const types = shown === "comments" ? "task.commented" : undefined;

  return (
    <div className="border-line-subtle border-t pt-4">
      <CardSection
        title={t("board.feed.title")}
        aside={
          <SegmentedControl
            label={t("board.feed.show")}
            choices={SHOWN.map((name) => [name, t(`board.feed.${name}`)])}
            value={shown}
            onChange={setShown}
          />
        }
      >
        {!readOnly && <CommentForm id={task.id} runner={runner} />}
        {(shown === "all" || task.commentCount > 0) && (
          <div className="-mx-2">
            <AuditTrail filter={{ stream: `task/${task.id}`, types, at }} Below={CommentText} />
          </div>
        )}
      </CardSection>
    </div>
  );
}

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import { draftCleanupDone } from "~/lib/draftCleanup";
import { CommentField } from "./CommentField";
import { type Comments, commentKey, commentPlace, commentsMessage } from "./comments";

interface Props {
  comments: Comments;
  onSend: (message: string) => Promise<void>;
}

/** Sends the comments. It lists them too, as the line that one is about may no longer be in the diff. */
export function CommentsBar({ comments, onSend }: Props): ReactNode {
  const { t } = useTranslation();
  const [isListed, setListed] = useState(false);
  const written = comments.all.filter(({ text }) => text.trim());
  const latest = useRef(written);
  latest.current = written;
  const isSending = useRef(false);

  const send = useMutation({
    mutationFn: async () => {
      await draftCleanupDone();
      const sent = latest.current;
      if (sent.length > 0) await onSend(commentsMessage(sent));
      comments.remove(sent);
    },
    onSettled: () => {
      isSending.current = false;
    },
  });

  const sendOnce = (): void => {
    if (!isSending.current) send.mutate();
    isSending.current = true;
  };

  if (comments.all.length === 0) return null;

  return (
    <div className="sticky bottom-2 z-2 grid grid-cols-1 gap-2 rounded-lg border bg-card p-2 shadow-2">
      {isListed && (
        <ul className="max-h-[40dvh] overflow-y-auto">
          {comments.all.map((comment) => (
            <li key={commentKey(comment)}>
              <p className="wrap-anywhere px-2 font-mono text-muted text-xs">{commentPlace(comment)}</p>
              <CommentField comment={comment} comments={comments} />
            </li>
          ))}
        </ul>
      )}
      <FormError>{send.error?.message}</FormError>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <Button variant="quiet" aria-expanded={isListed} onClick={() => setListed(!isListed)}>
          {t("changes.comments.count", { count: comments.all.length })}
        </Button>
        <Button variant="primary" disabled={written.length === 0 || send.isPending} onClick={sendOnce}>
          {t("changes.comments.send")}
        </Button>
      </div>
    </div>
  );
}

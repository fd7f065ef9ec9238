import { Delete02Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { TextArea } from "~/components/ui/Fields";
import { type Comments, commentPlace, type LineComment } from "./comments";

interface Props {
  comment: LineComment;
  comments: Comments;
  takesFocus?: boolean;
  /** The user has left it with Escape, or removed it. */
  onLeave?: () => void;
}

export function CommentField({ comment, comments, takesFocus, onLeave }: Props): ReactNode {
  const { t } = useTranslation();

  const remove = (): void => {
    comments.remove([comment]);
    onLeave?.();
  };

  return (
    <div className="col-span-full flex gap-1 bg-card p-2 font-sans text-sm">
      <TextArea
        aria-label={t("changes.comments.on", { place: commentPlace(comment) })}
        placeholder={t("changes.comments.placeholder")}
        autoFocus={takesFocus}
        data-own-escape
        dir="auto"
        value={comment.text}
        onChange={({ target }) => comments.save({ ...comment, text: target.value })}
        onKeyDown={(event) => {
          if (event.key !== "Escape") return;
          event.stopPropagation();
          if (comment.text.trim()) onLeave?.();
          else remove();
        }}
        className="field-sizing-content max-h-60 min-h-14 flex-1 resize-none"
      />
      <IconButton icon={Delete02Icon} label={t("changes.comments.remove")} onClick={remove} />
    </div>
  );
}

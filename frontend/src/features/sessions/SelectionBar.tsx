import {
  Archive02Icon,
  Cancel01Icon,
  CheckmarkSquare02Icon,
  Delete02Icon,
  Mail01Icon,
  MailOpen01Icon,
  PinIcon,
  PinOffIcon,
  Tag01Icon,
} from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { IconButton } from "~/components/ui/Button";
import type { IconShape } from "~/components/ui/Icon";
import { type Action, MenuButton } from "~/components/ui/Menu";
import { changedBy, changeWithUndo, type ReversibleAction, reportUnchanged } from "./bulk";
import type { Session } from "./queries";
import { TagsDialog } from "./TagsDialog";

interface Props {
  sessions: Session[];
  onSelectAll: () => void;
  onClear: () => void;
}

/** What can be done to the selected chats. */
export function SelectionBar({ sessions: selected, onSelectAll, onClear }: Props): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  // A chat that someone else has shared can be selected, and is left as it is.
  const sessions = selected.filter(({ access }) => access === "manage");
  const { sessionKey } = useParams({ strict: false });
  // A dialog keeps its chats, because a change can take them out of a filtered list.
  const [dialog, setDialog] = useState<{ kind: "tags" | "delete"; sessions: Session[] }>();
  const change = useMutation({
    mutationFn: (action: ReversibleAction) => changeWithUndo(sessions, action),
    onSuccess: onClear,
    onError: reportUnchanged,
  });

  const offer = (action: ReversibleAction, label: string, icon: IconShape): Action[] =>
    changedBy(action, sessions).length > 0 ? [{ label, icon, run: () => change.mutate(action) }] : [];
  const [archiving, ...unarchiving] = [
    ...offer("archive", t("sessions.archive"), Archive02Icon),
    ...offer("unarchive", t("sessions.restore"), Archive02Icon),
  ];
  const tagging = { label: t("tags.edit"), icon: Tag01Icon, run: () => setDialog({ kind: "tags", sessions }) };

  const others: Action[] = [
    ...offer("mark_read", t("sessions.markRead"), MailOpen01Icon),
    ...offer("mark_unread", t("sessions.markUnread"), Mail01Icon),
    ...offer("pin", t("sessions.pin"), PinIcon),
    ...offer("unpin", t("sessions.unpin"), PinOffIcon),
    ...unarchiving,
    { label: t("selection.all"), icon: CheckmarkSquare02Icon, run: onSelectAll },
    { label: t("common.delete"), icon: Delete02Icon, danger: true, run: () => setDialog({ kind: "delete", sessions }) },
  ];

  const remove = async (removed: Session[]): Promise<void> => {
    await changeWithUndo(removed, "delete");
    onClear();
    if (removed.some(({ key }) => key === sessionKey)) {
      await navigate({ to: "/chat/$sessionKey", params: { sessionKey: "new" } });
    }
  };

  return (
    <>
      {sessions.length > 0 && (
        <fieldset
          aria-label={t("selection.title")}
          disabled={change.isPending}
          className="m-2 mt-0 flex min-w-0 shrink-0 items-center rounded-lg border bg-card p-1 pl-2 shadow-1"
        >
          <p role="status" className="min-w-0 flex-1 truncate font-medium text-xs">
            {t("selection.count", { count: sessions.length })}
          </p>
          {[archiving ?? [], tagging].flat().map(({ label, icon, run }) => (
            <IconButton key={label} icon={icon} label={label} onClick={run} />
          ))}
          <MenuButton label={t("selection.more")} actions={others} />
          <IconButton icon={Cancel01Icon} label={t("selection.clear")} onClick={onClear} />
        </fieldset>
      )}
      {dialog?.kind === "tags" && <TagsDialog sessions={dialog.sessions} onClose={() => setDialog(undefined)} />}
      {dialog?.kind === "delete" && (
        <ConfirmDialog
          label={t("selection.deleteTitle", { count: dialog.sessions.length })}
          action={t("common.delete")}
          effect={t("selection.deleteEffect")}
          run={() => remove(dialog.sessions)}
          onClose={() => setDialog(undefined)}
        />
      )}
    </>
  );
}

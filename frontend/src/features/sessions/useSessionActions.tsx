import {
  Archive02Icon,
  Bug01Icon,
  Calendar03Icon,
  Delete02Icon,
  Download04Icon,
  Mail01Icon,
  MailOpen01Icon,
  PencilEdit02Icon,
  PinIcon,
  PinOffIcon,
  Tag01Icon,
} from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Checkbox, TextField } from "~/components/ui/Fields";
import type { Action } from "~/components/ui/Menu";
import { api, call } from "~/lib/api/client";
import { useAsOf } from "~/lib/asOf";
import { useForm } from "~/lib/form";
import { lazyComponent } from "~/lib/lazyComponent";
import { usePerson } from "~/lib/people";
import { rightsIn } from "~/lib/sharing";
import { changeSession, type Erasure, exportSession, useDeleteSession } from "./actions";
import { changeSessions, reportUnchanged } from "./bulk";
import { ErasureChoices } from "./ErasureChoices";
import { type Session, sessionQuery, titleOf } from "./queries";

interface Props {
  session: Session;
  onClose: () => void;
}

const TagsDialog = lazyComponent(async () => (await import("./TagsDialog")).TagsDialog);

function OneChatTagsDialog({ session, onClose }: Props): ReactNode {
  return <TagsDialog sessions={[session]} onClose={onClose} />;
}

function RenameDialog({ session: { key: sessionKey, ...listed }, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const { title, version } = useQuery(sessionQuery(sessionKey)).data ?? listed;

  const form = useForm({
    draft: `rename/${sessionKey}`,
    about: sessionKey,
    saved: { label: title === sessionKey ? "" : title },
    version,
    save: ({ changes, version, headers }) =>
      call(api.PATCH("/api/sessions", { headers, body: { sessionKey, ...changes, version } })),
    onSaved: onClose,
    describe: () => ({ label: t("sessions.name") }),
  });

  return (
    <FormDialog label={t("sessions.renameTitle")} action={t("common.save")} form={form} onClose={onClose}>
      <TextField
        {...form.bind("label")}
        aria-label={t("sessions.name")}
        placeholder={t("sessions.namePlaceholder")}
        maxLength={500}
        autoComplete="off"
        onFocus={(event) => event.target.select()}
      />
    </FormDialog>
  );
}

function DeleteDialog({ session, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const remove = useDeleteSession(session.key);
  const navigate = useNavigate();
  const shown = useParams({ strict: false });
  const [erasure, setErasure] = useState<Erasure>();

  const submit = (): void => {
    remove.mutate(erasure);
    if (shown.sessionKey === session.key) void navigate({ to: "/chat/$sessionKey", params: { sessionKey: "new" } });
    onClose();
  };

  return (
    <FormDialog
      label={t("sessions.deleteTitle")}
      action={t(erasure ? "sessions.erase" : "common.delete")}
      danger
      onSubmit={submit}
      onClose={onClose}
    >
      <p className="wrap-anywhere line-clamp-3 font-medium">{titleOf(session)}</p>
      <p className="text-muted">{t(erasure ? "sessions.eraseEffect" : "sessions.deleteEffect")}</p>
      <Checkbox label={t("sessions.eraseToo")} checked={!!erasure} onChange={(on) => setErasure(on ? {} : undefined)} />
      {erasure && <ErasureChoices session={session} erasure={erasure} onChange={setErasure} />}
    </FormDialog>
  );
}

/** What can be done to a session, and the dialog to render while one is being done. */
export function useSessionActions(): { actionsFor: (session: Session) => Action[]; dialog: ReactNode } {
  const { t } = useTranslation();
  const [open, setOpen] = useState<{ Dialog: (props: Props) => ReactNode; session: Session }>();
  const isPast = useAsOf() !== undefined;
  const person = usePerson();
  const navigate = useNavigate();

  const debug = (sessionKey: string): Action => ({
    label: t("debugger.open"),
    icon: Bug01Icon,
    run: () => navigate({ to: "/chat/$sessionKey/debug", params: { sessionKey } }),
  });

  const toggleRead = (session: Session): Action => {
    const isRead = session.unreadSince === null;
    return {
      label: t(isRead ? "sessions.markUnread" : "sessions.markRead"),
      icon: isRead ? Mail01Icon : MailOpen01Icon,
      run: () => changeSessions([session], isRead ? "mark_unread" : "mark_read").catch(reportUnchanged),
    };
  };

  const exports = (key: string): Action[] => [
    { label: t("sessions.exportMarkdown"), icon: Download04Icon, run: () => exportSession(key, "markdown") },
    { label: t("sessions.exportJson"), icon: Download04Icon, run: () => exportSession(key, "json") },
  ];

  return {
    actionsFor: (session) =>
      isPast || !rightsIn(session.access, person).canManage
        ? [debug(session.key), ...(isPast ? [] : exports(session.key))]
        : [
            debug(session.key),
            {
              label: t("sessions.rename"),
              icon: PencilEdit02Icon,
              run: () => setOpen({ Dialog: RenameDialog, session }),
            },
            { label: t("tags.edit"), icon: Tag01Icon, run: () => setOpen({ Dialog: OneChatTagsDialog, session }) },
            toggleRead(session),
            {
              label: t(session.pinned ? "sessions.unpin" : "sessions.pin"),
              icon: session.pinned ? PinOffIcon : PinIcon,
              run: () => changeSession(session.key, { pinned: !session.pinned }),
            },
            {
              label: t(session.archived ? "sessions.restore" : "sessions.archive"),
              icon: Archive02Icon,
              run: () => changeSession(session.key, { archived: !session.archived }),
            },
            {
              label: t("chat.schedule"),
              icon: Calendar03Icon,
              run: () => navigate({ to: "/jobs", search: { from: session.key } }),
            },
            ...exports(session.key),
            {
              label: t("common.delete"),
              icon: Delete02Icon,
              danger: true,
              run: () => setOpen({ Dialog: DeleteDialog, session }),
            },
          ],
    dialog: open && <open.Dialog session={open.session} onClose={() => setOpen(undefined)} />,
  };
}

import {
  Bookmark01Icon,
  Copy01Icon,
  Delete02Icon,
  PauseIcon,
  PencilEdit02Icon,
  PlayIcon,
  Tick02Icon,
} from "@hugeicons/core-free-icons";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Checkbox } from "~/components/ui/Fields";
import { type Action, MenuButton } from "~/components/ui/Menu";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { usePerson } from "~/lib/people";
import type { MaybeDeleted } from "~/lib/useEditedItem";
import { CrewDialog } from "./CrewDialog";
import type { Roster } from "./MemberFields";
import { type Crew, changeCrew } from "./queries";
import { TemplateDialog } from "./TemplateDialog";

interface Props extends Roster {
  crew: MaybeDeleted<Crew>;
  workflow: Schemas["WorkflowGraph"] | null | undefined;
}

export function CrewMenu({ crew, workflow, ...roster }: Props): ReactNode {
  const { t } = useTranslation();
  const { isAdmin } = usePerson();
  const navigate = useNavigate();
  const [open, setOpen] = useState<"edit" | "template" | "delete">();
  const [deleteSessions, setDeleteSessions] = useState(false);
  const path = { id: crew.id };
  const close = () => setOpen(undefined);
  const failed = (error: Error): void => reportFailure(t("crews.notChanged"), error);
  const setStatus = (status: Crew["status"]) => () => void changeCrew(crew.id, { status }).catch(failed);

  const clone = (): void =>
    void call(api.POST("/api/crews/{id}/clone", { params: { path } })).then(
      (copy) => navigate({ to: "/crews/$crewId", params: { crewId: copy.crew.id } }),
      failed,
    );

  const onSaved = ({ id }: Crew): void => {
    close();
    if (id !== crew.id) void navigate({ to: "/crews/$crewId", params: { crewId: id } });
  };

  const actions: Action[] = [
    { label: t("crews.edit"), icon: PencilEdit02Icon, run: () => setOpen("edit") },
    { label: t("crews.clone"), icon: Copy01Icon, run: clone },
    ...(isAdmin ? [{ label: t("crews.saveTemplate"), icon: Bookmark01Icon, run: () => setOpen("template") }] : []),
    crew.status === "paused"
      ? { label: t("crews.resume"), icon: PlayIcon, run: setStatus("active") }
      : { label: t("crews.pause"), icon: PauseIcon, run: setStatus("paused") },
    ...(crew.status === "complete"
      ? []
      : [{ label: t("crews.complete"), icon: Tick02Icon, run: setStatus("complete") }]),
    { label: t("common.delete"), icon: Delete02Icon, danger: true, run: () => setOpen("delete") },
  ];

  return (
    <>
      {!crew.isGone && <MenuButton label={t("crews.actions")} actions={actions} />}
      {open === "edit" && <CrewDialog crew={crew} workflow={workflow} {...roster} onSaved={onSaved} onClose={close} />}
      {open === "template" && <TemplateDialog crew={crew} onClose={close} />}
      {open === "delete" && (
        <ConfirmDialog
          label={t("crews.delete", { name: crew.name })}
          action={t("common.delete")}
          effect={t("crews.deleteEffect")}
          dependentsOf={{ kind: "crew", id: crew.id }}
          run={() =>
            call(api.DELETE("/api/crews/{id}", { params: { path, query: { deleteSessions } } })).then(() =>
              navigate({ to: "/crews" }),
            )
          }
          onClose={close}
        >
          <Checkbox label={t("crews.deleteSessions")} checked={deleteSessions} onChange={setDeleteSessions} />
        </ConfirmDialog>
      )}
    </>
  );
}

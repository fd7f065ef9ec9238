import { Add01Icon, ArrowRight01Icon, ArrowUpRight01Icon } from "@hugeicons/core-free-icons";
import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { MembersOnly } from "~/components/domain/RoleGates";
import { Icon } from "~/components/ui/Icon";
import type { ProjectRow } from "./listRows";
import { SessionMarks } from "./SessionMarks";

const LINK =
  "grid h-full pointer-coarse:w-10 w-8 shrink-0 place-items-center rounded-lg text-muted -outline-offset-2 hover:text-text";

/** A project, which unfolds to its chats. */
export function ProjectRowView({ row, onToggle }: { row: ProjectRow; onToggle: () => void }): ReactNode {
  const { t } = useTranslation();
  const { project, sessions, isOpen } = row;
  const { id, name } = project;
  const newChat = t("projects.chatIn", { name });
  const open = t("projects.openNamed", { name });
  const telling =
    sessions.find(({ status }) => status !== "idle") ?? sessions.find(({ unreadSince }) => unreadSince !== null);

  return (
    <div className="flex h-full min-w-0 flex-1 items-center rounded-lg hover:bg-hover">
      <button
        type="button"
        data-row
        aria-expanded={isOpen}
        title={name}
        onClick={onToggle}
        className="flex h-full min-w-0 flex-1 items-center gap-1 rounded-lg pl-2 text-left -outline-offset-2"
      >
        <Icon icon={ArrowRight01Icon} size={14} className={clsx("text-muted", isOpen && "rotate-90")} />
        <span className="min-w-0 flex-1 truncate font-medium">{name}</span>
        {!isOpen && telling && <SessionMarks session={telling}>{null}</SessionMarks>}
      </button>
      <MembersOnly>
        <Link
          to="/chat/$sessionKey"
          params={{ sessionKey: "new" }}
          search={{ project: id, at: undefined }}
          aria-label={newChat}
          title={newChat}
          className={LINK}
        >
          <Icon icon={Add01Icon} size={14} />
        </Link>
      </MembersOnly>
      <Link to="/projects/$id" params={{ id }} aria-label={open} title={open} className={LINK}>
        <Icon icon={ArrowUpRight01Icon} size={14} />
      </Link>
    </div>
  );
}

import { ArrowRight01Icon, ArrowUpRight01Icon } from "@hugeicons/core-free-icons";
import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { workAddress } from "~/lib/workAddress";
import type { ParentRow } from "./listRows";
import { SessionMarks } from "./SessionMarks";

/** A crew, mission, card or job, which unfolds to its chats. */
export function ParentRowView({ row, onToggle }: { row: ParentRow; onToggle: () => void }): ReactNode {
  const { t } = useTranslation();
  const { parent, sessions, isOpen } = row;
  const kind = t(`inbox.works.${parent.kind}`);
  const name = parent.name || kind;
  const linkLabel = t("sessions.openParent", { name });
  const telling =
    sessions.find(({ status }) => status !== "idle") ??
    sessions.find(({ unreadSince }) => unreadSince !== null) ??
    sessions[0];

  return (
    <div className="flex h-full min-w-0 flex-1 items-center rounded-lg hover:bg-hover">
      <button
        type="button"
        data-row
        aria-expanded={isOpen}
        title={`${kind} · ${name}`}
        onClick={onToggle}
        className="flex h-full min-w-0 flex-1 items-center gap-1 rounded-lg pl-2 text-left -outline-offset-2"
      >
        <Icon icon={ArrowRight01Icon} size={14} className={clsx("text-muted", isOpen && "rotate-90")} />
        <span className="min-w-0 flex-1 truncate">{name}</span>
        {telling && <SessionMarks session={telling}>{`${kind} · ${sessions.length}`}</SessionMarks>}
      </button>
      <Link
        {...workAddress(parent)}
        aria-label={linkLabel}
        title={linkLabel}
        className="grid h-full pointer-coarse:w-10 w-8 shrink-0 place-items-center rounded-lg text-muted -outline-offset-2 hover:text-text"
      >
        <Icon icon={ArrowUpRight01Icon} size={14} />
      </Link>
    </div>
  );
}

import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusBadge, StatusDot } from "~/components/ui/StatusBadge";
import { CREW_TONES, type Crew, memberStatusLabel } from "./queries";

export function CrewCard({ crew: { id, name, goal, status, members } }: { crew: Crew }): ReactNode {
  const { t } = useTranslation();

  return (
    <Link
      to="/crews/$crewId"
      params={{ crewId: id }}
      className="flex min-w-0 flex-col gap-2 rounded-lg border bg-card p-4 hover:border-muted"
    >
      <span className="flex items-center gap-2">
        <span className="min-w-0 flex-1 truncate font-heading font-semibold">{name}</span>
        <StatusBadge tone={CREW_TONES[status]}>{t(`crews.states.${status}`)}</StatusBadge>
      </span>
      <span className="wrap-anywhere line-clamp-2 text-muted">{goal}</span>
      <span className="mt-auto flex flex-wrap gap-1 text-xs">
        {members.map((member) => (
          <span key={member.id} className="flex max-w-full items-center gap-1.5 rounded bg-card2 px-1.5 leading-6">
            <StatusDot tone={memberStatusLabel(member).tone} />
            <span className="truncate">{member.name}</span>
            <span className="sr-only">{memberStatusLabel(member).text}</span>
          </span>
        ))}
      </span>
    </Link>
  );
}

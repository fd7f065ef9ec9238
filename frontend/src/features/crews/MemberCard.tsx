import { Add01Icon, RefreshIcon, SentIcon } from "@hugeicons/core-free-icons";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Avatar } from "~/components/Avatar";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { type Action, MenuButton } from "~/components/Menu";
import { StatusBadge } from "~/components/StatusBadge";
import { api, call } from "~/lib/api";
import { formatCount, lastLine } from "~/lib/format";
import { MEMBER_TONES, type Member } from "./queries";

interface Props {
  crewId: string;
  member: Member;
  readOnly: boolean;
  onDispatch: () => void;
}

export function MemberCard({ crewId, member, readOnly, onDispatch }: Props): ReactNode {
  const [{ t }, [asking, setAsking]] = [useTranslation(), useState<"reset" | "mint">()];
  const { name, role, status, model, sessionKey, lastActivity, totalTokens } = member;
  const actions: Action[] = [
    { label: t("crews.dispatchTo", { name }), icon: SentIcon, run: onDispatch },
    { label: t("crews.mint.action"), icon: Add01Icon, run: () => setAsking("mint") },
    { label: t("crews.reset.action"), icon: RefreshIcon, danger: true, run: () => setAsking("reset") },
  ];
  const replaceSession = (): Promise<unknown> =>
    call(
      api.POST("/api/crews/{id}/members/{member}/session", {
        params: { path: { id: crewId, member: member.id } },
        body: { deleteOld: asking === "reset" },
      }),
    );
  return (
    <article aria-label={name} className="flex min-w-0 flex-col gap-2 rounded-lg border bg-card p-3">
      <div className="flex items-center gap-3">
        <Avatar emoji={member.emoji} color={member.color} />
        <div className="min-w-0 flex-1">
          <Link
            to="/chat/$sessionKey"
            params={{ sessionKey }}
            className="block truncate font-heading font-semibold underline"
          >
            {name}
          </Link>
          <p className="truncate text-muted text-xs">{`${t(`crews.roles.${role}`)} · ${member.roleLabel}`}</p>
        </div>
        {!readOnly && <MenuButton label={t("agents.actions", { name })} actions={actions} />}
      </div>
      {lastActivity && <p className="wrap-anywhere line-clamp-2 text-muted">{lastLine(lastActivity)}</p>}
      <div className="mt-auto flex items-center gap-2 text-muted text-xs">
        <StatusBadge tone={MEMBER_TONES[status]}>{t(`crews.memberStates.${status}`)}</StatusBadge>
        <span className="min-w-0 flex-1 truncate font-mono">{model}</span>
        {totalTokens > 0 && (
          <span className="font-mono">{t("crews.tokens", { tokens: formatCount(totalTokens) })}</span>
        )}
      </div>
      {asking && (
        <ConfirmDialog
          label={t(`crews.${asking}.title`, { name })}
          action={t(`crews.${asking}.action`)}
          effect={t(`crews.${asking}.effect`)}
          run={replaceSession}
          onClose={() => setAsking(undefined)}
        />
      )}
    </article>
  );
}

import { Add01Icon, RefreshIcon, SentIcon } from "@hugeicons/core-free-icons";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { WorkerCard } from "~/components/domain/WorkerCard";
import { type Action, MenuButton } from "~/components/ui/Menu";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { api, call } from "~/lib/api/client";
import { translatedRole } from "~/lib/builtInTranslations";
import { formatCount } from "~/lib/format";
import { lastLine } from "~/lib/lastLine";
import { type Member, memberStatusLabel } from "./queries";

interface Props {
  crewId: string;
  member: Member;
  readOnly: boolean;
  onDispatch: () => void;
}

export function MemberCard({ crewId, member, readOnly, onDispatch }: Props): ReactNode {
  const { t } = useTranslation();
  const [asking, setAsking] = useState<"reset" | "mint">();
  const { name, role, model, sessionKey, lastActivity, totalTokens } = member;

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
    <WorkerCard
      {...{ name, sessionKey }}
      avatar={member}
      subtitle={
        <p className="truncate text-muted text-xs">{`${t(`crews.roles.${role}`)} · ${translatedRole(member)}`}</p>
      }
      corner={!readOnly && <MenuButton label={t("agents.actions", { name })} actions={actions} />}
    >
      {member.isStandIn && <p className="text-warning text-xs">{t("crews.standsIn", { name: member.persona })}</p>}
      {lastActivity && <p className="wrap-anywhere line-clamp-2 text-muted">{lastLine(lastActivity)}</p>}
      <div className="mt-auto flex items-center gap-2 text-muted text-xs">
        <StatusBadge tone={memberStatusLabel(member).tone}>{memberStatusLabel(member).text}</StatusBadge>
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
    </WorkerCard>
  );
}

import { GitBranchIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Select } from "~/components/ui/Fields";
import { Icon } from "~/components/ui/Icon";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { formatTimeOrDate } from "~/lib/format";
import { type Session, sessionQuery, titleOf } from "./queries";

function useForks(key: string | undefined): Session[] {
  const queryFn = () => call(api.GET("/api/sessions/{key}/forks", { params: { path: { key: key ?? "" } } }));
  return (
    useQuery({ queryKey: ["forks", key], queryFn, enabled: !!key, meta: refetchOn("session.") }).data?.sessions ?? []
  );
}

/** A chat's parent, siblings and forks, if it has any. Its own versions are not among them. */
export function ForkBar({ session }: { session: Session }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const parentKey = useQuery(sessionQuery(session.chatKey)).data?.fork?.parent;
  const parent = useQuery({ ...sessionQuery(parentKey ?? ""), enabled: !!parentKey }).data;

  const others = [
    parent ?? [],
    useForks(parentKey),
    useForks(session.chatKey),
    useForks(session.isVersion ? session.key : undefined),
  ]
    .flat()
    .filter(({ chatKey }) => chatKey !== session.chatKey);

  if (others.length === 0) return null;

  return (
    <div className="flex items-center gap-2 border-line-subtle border-b px-4 py-1 text-muted text-xs">
      <Icon icon={GitBranchIcon} />
      {parent ? (
        <Link to="/chat/$sessionKey" params={{ sessionKey: parent.key }} className="truncate underline">
          {t("forks.from", { title: titleOf(parent) })}
        </Link>
      ) : (
        t("forks.has")
      )}
      <Select
        aria-label={t("forks.compare")}
        className="ml-auto w-40 shrink-0"
        value=""
        onChange={(event) =>
          navigate({ to: "/compare/$left/$right", params: { left: event.target.value, right: session.key } })
        }
      >
        <option value="">{t("forks.compare")}</option>
        {others.map((other) => (
          <option
            key={other.key}
            value={other.key}
          >{`${titleOf(other).slice(0, 50)} · ${formatTimeOrDate(other.createdAt)}`}</option>
        ))}
      </Select>
    </div>
  );
}

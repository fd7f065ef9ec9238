import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { hasStatus } from "~/lib/api/client";
import { usePerson } from "~/lib/people";
import { sessionQuery, titleOf } from "./queries";

export function SessionLink({ sessionKey, isTitleOnly }: { sessionKey: string; isTitleOnly?: boolean }): ReactNode {
  const { t } = useTranslation();
  const { data: session, error } = useQuery(sessionQuery(sessionKey));
  const { hasPeople } = usePerson();
  if (hasPeople && hasStatus(error, 404)) return <span className="text-muted">{t("sharing.hiddenChat")}</span>;
  const title = session ? titleOf(session) : "…";
  return (
    <Link
      to="/chat/$sessionKey"
      params={{ sessionKey }}
      search={{ at: undefined }}
      className="truncate text-link underline"
    >
      {isTitleOnly ? title : t("grants.inSession", { title })}
    </Link>
  );
}

import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { sessionQuery, titleOf } from "./queries";

export function SessionLink({ sessionKey, isTitleOnly }: { sessionKey: string; isTitleOnly?: boolean }): ReactNode {
  const { t } = useTranslation();
  const session = useQuery(sessionQuery(sessionKey)).data;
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

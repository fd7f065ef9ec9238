import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { sessionQuery, titleOf } from "./queries";

export function SessionLink({ sessionKey }: { sessionKey: string }): ReactNode {
  const { t } = useTranslation();
  const session = useQuery(sessionQuery(sessionKey)).data;
  return (
    <Link
      to="/chat/$sessionKey"
      params={{ sessionKey }}
      search={{ at: undefined }}
      className="truncate text-link underline"
    >
      {t("grants.inSession", { title: session ? titleOf(session) : "…" })}
    </Link>
  );
}

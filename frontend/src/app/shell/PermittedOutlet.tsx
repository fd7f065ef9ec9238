import { LockIcon } from "@hugeicons/core-free-icons";
import { Navigate, Outlet, useLocation, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { NotFoundPage } from "~/app/ErrorPages";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { usePerson } from "~/lib/people";
import { hasRole } from "~/lib/rights";
import { Page } from "./Page";
import { useWhereabouts } from "./useWhereabouts";

/** The address's page, if the signed-in person can open it. */
export function PermittedOutlet(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { role } = usePerson();
  const { place, part } = useWhereabouts();
  const isAtSettings = useLocation({ select: ({ pathname }) => pathname === "/settings" });
  if (!place || !part || place.parts.includes(part)) return <Outlet />;
  // Links and shortcuts to Settings as a whole lead to its first part.
  if (isAtSettings) return <Navigate to={place.parts[0].path} replace />;
  if (!part.role || hasRole(role, part.role)) return <NotFoundPage />;
  const home = <Button onClick={() => navigate({ to: "/inbox" })}>{t("shell.toInbox")}</Button>;
  return (
    <Page>
      <EmptyState
        icon={LockIcon}
        title={t(`rights.onlyFor.${part.role}`)}
        description={t("rights.askAdmin")}
        action={home}
      />
    </Page>
  );
}

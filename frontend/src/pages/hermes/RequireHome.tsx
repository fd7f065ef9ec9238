// For screens that need a Hermes home on this machine.

import { Home01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Fragment, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { connectionQuery } from "~/features/backends/queries";
import { useProfile } from "./profileParam";

export function useHasHome(): boolean {
  return !!useQuery(connectionQuery).data?.capabilities.memory;
}

export function NoHome(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const action = (
    <AdminsOnly>
      <Button onClick={() => navigate({ to: "/settings/$section", params: { section: "gateway" } })}>
        {t("setup.title")}
      </Button>
    </AdminsOnly>
  );
  return (
    <EmptyState icon={Home01Icon} title={t("setup.noHome")} description={t("setup.noHomeDetail")} action={action} />
  );
}

/** Shows its children only if there is a Hermes home, and remounts them when the profile changes. */
export function RequireHome({ children }: { children: ReactNode }): ReactNode {
  const profile = useProfile();
  return (
    <QueryState query={useQuery(connectionQuery)}>
      {({ capabilities }) => (capabilities.memory ? <Fragment key={profile}>{children}</Fragment> : <NoHome />)}
    </QueryState>
  );
}

import { SquareUnlock02Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { EmptyState } from "~/components/ui/EmptyState";
import { loginQuery } from "~/lib/people";
import { PasswordDialog } from "./PasswordDialog";

/** While Studio asks nobody to sign in, this offers to set a password in place of its children. */
export function RequireLogin({ reason, children }: { reason: string; children: ReactNode }): ReactNode {
  const { t } = useTranslation();
  const [isAsking, setAsking] = useState(false);
  if (useQuery(loginQuery).data?.authRequired) return children;

  const set = <Button onClick={() => setAsking(true)}>{t("security.set")}</Button>;
  return (
    <Card padding="none">
      <EmptyState icon={SquareUnlock02Icon} title={t("account.needsLogin")} description={reason} action={set} />
      {isAsking && <PasswordDialog action="set" onClose={() => setAsking(false)} />}
    </Card>
  );
}

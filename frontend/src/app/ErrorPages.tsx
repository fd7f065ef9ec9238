import { Alert02Icon, Search01Icon } from "@hugeicons/core-free-icons";
import { type ErrorComponentProps, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";

export function NotFoundPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const home = <Button onClick={() => navigate({ to: "/inbox" })}>{t("shell.toInbox")}</Button>;
  return (
    <Page title={t("shell.notFound")}>
      <EmptyState icon={Search01Icon} title={t("shell.notFoundDetail")} action={home} />
    </Page>
  );
}

export function CrashPage({ error }: ErrorComponentProps): ReactNode {
  const { t } = useTranslation();
  const reload = <Button onClick={() => location.reload()}>{t("shell.reload")}</Button>;
  return <EmptyState icon={Alert02Icon} title={t("shell.crashed")} description={String(error)} action={reload} />;
}

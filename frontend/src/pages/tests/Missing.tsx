import { TestTube01Icon } from "@hugeicons/core-free-icons";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { useAsOf } from "~/lib/asOf";

/** The screen of a suite, or of a suite's run, that is not there. */
export function Missing({ title }: { title: string }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const description = t(useAsOf() === undefined ? "suites.goneDetail" : "replays.notThen");
  const action = <Button onClick={() => navigate({ to: "/suites" })}>{t("suites.all")}</Button>;
  return (
    <Page>
      <EmptyState icon={TestTube01Icon} title={title} description={description} action={action} />
    </Page>
  );
}

import { Add01Icon, TestTube01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { Page } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { agentsQuery } from "~/features/agents/queries";
import { backendsQuery } from "~/features/backends/queries";
import { ImportDialog } from "~/features/suites/ImportDialog";
import { suitesQuery } from "~/features/suites/queries";
import { SuiteDialog } from "~/features/suites/SuiteDialog";
import { SuiteList } from "~/features/suites/SuiteList";
import { useAsOf } from "~/lib/asOf";
import { useIsReadOnly } from "~/lib/rights";

export function SuitesPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const [dialog, setDialog] = useState<"new" | "import">();
  const agents = useQuery(agentsQuery()).data ?? [];
  const backends = useQuery(backendsQuery).data ?? [];
  useRequestedActions({ [t("suites.new")]: () => setDialog("new"), [t("suites.import")]: () => setDialog("import") });
  const close = (): void => setDialog(undefined);
  const open = (id: string): void => void navigate({ to: "/suites/$id", params: { id } });

  const actions = !useIsReadOnly() && (
    <>
      <Button onClick={() => setDialog("import")}>{t("suites.importAction")}</Button>
      <Button variant="primary" icon={Add01Icon} onClick={() => setDialog("new")}>
        {t("suites.new")}
      </Button>
    </>
  );

  return (
    <Page actions={actions}>
      <QueryState query={useQuery(suitesQuery(useAsOf()))}>
        {(suites) =>
          suites.length === 0 ? (
            <EmptyState icon={TestTube01Icon} title={t("suites.empty")} description={t("suites.emptyDetail")} />
          ) : (
            <SuiteList suites={suites} />
          )
        }
      </QueryState>
      {dialog === "new" && <SuiteDialog {...{ agents, backends }} onCreated={open} onClose={close} />}
      {dialog === "import" && <ImportDialog onImported={open} onClose={close} />}
    </Page>
  );
}

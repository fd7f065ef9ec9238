import { ArrowLeft01Icon, Delete02Icon, Download01Icon, PlayIcon, TestTube01Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button, IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { type Action, MenuButton } from "~/components/ui/Menu";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { reportFailure } from "~/components/ui/Toasts";
import { agentsQuery } from "~/features/agents/queries";
import { backendsQuery } from "~/features/backends/queries";
import { CaseList } from "~/features/suites/CaseList";
import { isBisecting, type Suite, suiteQuery, suiteRunsQuery } from "~/features/suites/queries";
import { RunDialog } from "~/features/suites/RunDialog";
import { RunHistory } from "~/features/suites/RunHistory";
import { SuiteDialog } from "~/features/suites/SuiteDialog";
import { SuiteSettings } from "~/features/suites/SuiteSettings";
import { api, call, hasStatus } from "~/lib/api/client";
import { useAsOf } from "~/lib/asOf";
import { download } from "~/lib/download";
import { usePerson } from "~/lib/people";
import { useIsReadOnly } from "~/lib/rights";
import { Missing } from "./Missing";

async function exportSuite({ id, name }: Suite): Promise<void> {
  const file = await call(api.GET("/api/suites/{id}/export", { params: { path: { id } }, parseAs: "blob" }));
  download(`${name}.yaml`, file);
}

export function SuitePage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { id } = useParams({ from: "/suites/$id" });
  const at = useAsOf();
  const readOnly = useIsReadOnly();
  const { isAdmin } = usePerson();
  const [dialog, setDialog] = useState<"settings" | "run" | "delete">();
  const query = useQuery(suiteQuery(id, at));
  const runs = useInfiniteQuery(suiteRunsQuery(id, at)).data;
  const agents = useQuery(agentsQuery(at)).data ?? [];
  const backends = useQuery(backendsQuery).data ?? [];
  if (hasStatus(query.error, 404)) return <Missing title={t("suites.gone")} />;

  const { suite, cases = [] } = query.data ?? {};
  const openRun = runs?.find((run) => run.status === "running" || isBisecting(run));
  const close = (): void => setDialog(undefined);
  const showRun = (id: string): void => void navigate({ to: "/suite-runs/$id", params: { id } });

  const remove = async (): Promise<void> => {
    await call(api.DELETE("/api/suites/{id}", { params: { path: { id } } }));
    await navigate({ to: "/suites" });
  };

  const menu = (suite: Suite): Action[] => [
    {
      label: t("suites.export"),
      icon: Download01Icon,
      run: () => exportSuite(suite).catch((error) => reportFailure(t("suites.notExported"), error)),
    },
    ...(readOnly
      ? []
      : [{ label: t("suites.delete"), icon: Delete02Icon, danger: true, run: () => setDialog("delete") }]),
  ];

  const actions = suite && at === undefined && (
    <>
      {openRun && <Button onClick={() => showRun(openRun.id)}>{t("suites.watch")}</Button>}
      {!openRun && !readOnly && cases.length > 0 && (
        <Button variant="primary" icon={PlayIcon} onClick={() => setDialog("run")}>
          {t("suites.run")}
        </Button>
      )}
      <MenuButton label={t("suites.actions")} actions={menu(suite)} />
    </>
  );
  const back = (
    <IconButton icon={ArrowLeft01Icon} label={t("suites.all")} onClick={() => navigate({ to: "/suites" })} />
  );
  const canEdit = !readOnly && (isAdmin || !suite?.runsOnChange);
  const edit = canEdit && <Button onClick={() => setDialog("settings")}>{t("suites.editSettings")}</Button>;

  return (
    <Page title={suite?.name} leading={back} actions={actions}>
      <QueryState query={query}>
        {({ suite }) => (
          <>
            <section>
              <SectionHeader title={t("places.settings")} action={edit} />
              <SuiteSettings suite={suite} agents={agents} />
            </section>
            <section>
              <SectionHeader title={t("suites.runs")} />
              <RunHistory id={id} />
            </section>
            <section>
              <SectionHeader title={t("suites.cases")} />
              {cases.length === 0 ? (
                <EmptyState icon={TestTube01Icon} title={t("suites.noCases")} description={t("suites.noCasesDetail")} />
              ) : (
                <CaseList key={id} cases={cases} />
              )}
            </section>
            {dialog === "settings" && <SuiteDialog {...{ suite, agents, backends }} onClose={close} />}
            {dialog === "run" && <RunDialog id={id} onStarted={showRun} onClose={close} />}
            {dialog === "delete" && (
              <ConfirmDialog
                label={t("suites.delete")}
                action={t("common.delete")}
                effect={t("suites.deleteEffect", { name: suite.name })}
                run={remove}
                onClose={close}
              />
            )}
          </>
        )}
      </QueryState>
    </Page>
  );
}

import { ArrowLeft01Icon, StopIcon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { Fragment, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { Button, IconButton } from "~/components/ui/Button";
import { QueryState } from "~/components/ui/QueryState";
import { reportFailure } from "~/components/ui/Toasts";
import { agentsQuery } from "~/features/agents/queries";
import { CaseGrid } from "~/features/suites/CaseGrid";
import { QualityChart } from "~/features/suites/QualityChart";
import { isBisecting, suiteRunQuery } from "~/features/suites/queries";
import { Regression } from "~/features/suites/Regression";
import { RunProgress } from "~/features/suites/RunProgress";
import { VariantTable } from "~/features/suites/VariantTable";
import { api, call, hasStatus } from "~/lib/api/client";
import { useAsOf } from "~/lib/asOf";
import { useIsReadOnly } from "~/lib/rights";
import { Missing } from "./Missing";

export function SuiteRunPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { id } = useParams({ from: "/suite-runs/$id" });
  const at = useAsOf();
  const readOnly = useIsReadOnly();
  const query = useQuery(suiteRunQuery(id, at));
  const agents = useQuery(agentsQuery(at)).data ?? [];
  const stop = useMutation({
    mutationFn: () => call(api.POST("/api/suite-runs/{id}/stop", { params: { path: { id } } })),
    onError: (error) => reportFailure(t("suiteRuns.notStopped"), error),
  });
  if (hasStatus(query.error, 404)) return <Missing title={t("suiteRuns.gone")} />;

  const { run, suiteName } = query.data ?? {};
  const back = run && (
    <IconButton
      icon={ArrowLeft01Icon}
      label={t("suiteRuns.back")}
      onClick={() => navigate({ to: "/suites/$id", params: { id: run.suiteId } })}
    />
  );
  const actions = run && !readOnly && (run.status === "running" || isBisecting(run)) && (
    <Button icon={StopIcon} ignoreDoubleClick disabled={stop.isPending} onClick={() => stop.mutate()}>
      {t("suiteRuns.stop")}
    </Button>
  );

  return (
    <Page wide title={suiteName} leading={back} actions={actions}>
      <QueryState query={query}>
        {({ run, cases, suspects }) => (
          <Fragment key={run.id}>
            <RunProgress run={run} />
            <Regression run={run} suspects={suspects} />
            <div className="grid grid-cols-1 gap-4 xl:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
              <VariantTable variants={run.variants} agents={agents} />
              <QualityChart variants={run.variants} agents={agents} />
            </div>
            <CaseGrid run={run} cases={cases} agents={agents} />
          </Fragment>
        )}
      </QueryState>
    </Page>
  );
}

import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import { Panel } from "~/components/ui/Panel";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { api, call, type Schemas } from "~/lib/api/client";
import { usePerson } from "~/lib/people";
import { useIsReadOnly } from "~/lib/rights";
import { BisectionSteps } from "./BisectionSteps";
import { isBisecting, type SuiteRun } from "./queries";
import { Suspect } from "./Suspect";

/** With more suspects than this, their diffs start closed. */
const MAX_OPEN = 3;

/** What may have made a run regress, and the search for the change that did. */
export function Regression({ run, suspects }: { run: SuiteRun; suspects: Schemas["LearningChange"][] }): ReactNode {
  const { t } = useTranslation();
  const { isAdmin } = usePerson();
  const readOnly = useIsReadOnly();
  const { id, regressions, bisection } = run;
  const bisect = useMutation({
    mutationFn: () => call(api.POST("/api/suite-runs/{id}/bisect", { params: { path: { id } } })),
  });
  const [first] = regressions;
  if (!first) return null;

  const count = new Set(regressions.map(({ of }) => of.caseId)).size;
  const cause = bisection?.ending?.kind === "found" ? bisection.ending.change : undefined;
  // The change that waits for review is the suspect of its own trial.
  const isTrial = run.cause.kind === "proposal";
  const canSearch = suspects.length > 0 && !readOnly && !isTrial && !isBisecting(run) && cause === undefined;

  const explanation = (): string => {
    if (isTrial) return t("suiteRuns.trialRegressed");
    if (!isAdmin) return t("suiteRuns.askAdmin");
    return t(suspects.length > 0 ? "suiteRuns.suspects" : "suiteRuns.noSuspects");
  };

  const earlier = (
    <Link to="/suite-runs/$id" params={{ id: first.since }} className="text-link text-xs underline">
      {t("suiteRuns.openEarlier")}
    </Link>
  );

  return (
    <Panel title={t("suiteRuns.regressedCases", { count })} action={earlier} className="border-danger/50">
      <p className="text-muted">{explanation()}</p>
      <div className="-mx-2 empty:hidden">
        <ShowMoreList items={suspects}>
          {(change) => (
            <Suspect
              key={change.id}
              change={change}
              isCause={change.id === cause}
              startsOpen={cause === undefined ? suspects.length <= MAX_OPEN : change.id === cause}
            />
          )}
        </ShowMoreList>
      </div>
      {bisection && <BisectionSteps bisection={bisection} />}
      {canSearch && (
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <Button variant="primary" disabled={bisect.isPending} onClick={() => bisect.mutate()}>
            {t("suiteRuns.bisect")}
          </Button>
          <p className="text-muted text-xs">{t("suiteRuns.bisectDetail")}</p>
        </div>
      )}
      <FormError>{bisect.error?.message}</FormError>
    </Panel>
  );
}

import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { SuiteRunOutcome } from "~/components/domain/SuiteRunOutcome";
import { Button } from "~/components/ui/Button";
import { Diff } from "~/components/ui/Diff";
import { FormError } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { showToast } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatDateTime } from "~/lib/format";
import { revealHiddenChars } from "~/lib/hiddenChars";

function Trials({ trials }: { trials: Schemas["ProposalTrial"][] }): ReactNode {
  const { t } = useTranslation();
  return (
    <div className="grid grid-cols-1 content-start gap-2">
      <h4 className="text-muted text-xs">{t("learning.trials")}</h4>
      {trials.length === 0 && <p className="text-muted">{t("learning.noTrials")}</p>}
      {trials.map(({ suiteName, run }) => (
        <div key={run.id} className="grid grid-cols-1 gap-1">
          <Link to="/suite-runs/$id" params={{ id: run.id }} className="truncate text-link underline">
            {suiteName}
          </Link>
          <SuiteRunOutcome run={run} />
        </div>
      ))}
    </div>
  );
}

/** A change that the agent wants to make to its memory or skills, beside what the suites make of it. */
export function ProposalCard({ proposal }: { proposal: Schemas["Proposal"] }): ReactNode {
  const { t } = useTranslation();
  const { id, store, profile, summary, files, obstacle, trials, at } = proposal;
  const params = { path: { id } };
  const [isRejecting, setRejecting] = useState(false);
  const accept = useMutation({
    mutationFn: () => call(api.POST("/api/learning/proposals/{id}/accept", { params })),
    onSuccess: () => showToast({ title: t("learning.accepted") }, 4000),
  });
  const isBusy = accept.isPending || accept.isSuccess;
  const details = [t(`learning.stores.${store}`), t("learning.profile", { name: profile }), formatDateTime(at)];

  return (
    <article aria-label={summary} className="grid grid-cols-1 gap-3 rounded-lg border bg-card p-4">
      <div>
        <h3 className="wrap-anywhere font-medium">{revealHiddenChars(summary)}</h3>
        <p className="wrap-anywhere text-muted text-xs">{details.join(" · ")}</p>
      </div>
      {obstacle && <Notice tone="error" title={t("learning.obstacle")} detail={obstacle} />}
      <div className="grid grid-cols-1 gap-4 md:grid-cols-[minmax(0,1fr)_15rem]">
        <div className="grid grid-cols-1 content-start gap-2">
          {files.length === 0 && <p className="text-muted">{t("learning.noFiles")}</p>}
          {files.map(({ path, diff }) => (
            <div key={path} className="grid grid-cols-1 gap-1">
              <code className="wrap-anywhere text-muted text-xs">{path}</code>
              <Diff text={diff} />
            </div>
          ))}
        </div>
        <Trials trials={trials} />
      </div>
      <FormError>{accept.error?.message}</FormError>
      <div className="flex gap-2">
        <Button variant="attention" ignoreDoubleClick disabled={isBusy} onClick={() => accept.mutate()}>
          {t("learning.accept")}
        </Button>
        <Button disabled={isBusy} onClick={() => setRejecting(true)}>
          {t("learning.reject")}
        </Button>
      </div>
      {isRejecting && (
        <ConfirmDialog
          label={t("learning.rejectTitle")}
          action={t("learning.reject")}
          effect={t("learning.rejectEffect")}
          run={() => call(api.POST("/api/learning/proposals/{id}/reject", { params }))}
          onClose={() => setRejecting(false)}
        />
      )}
    </article>
  );
}

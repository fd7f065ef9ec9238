import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { QueryState } from "~/components/ui/QueryState";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { formatCost, formatCount } from "~/lib/format";

function Estimate({ estimate }: { estimate: Schemas["Estimate"] }): ReactNode {
  const { t } = useTranslation();
  const { replays, judgements, tokens, costUsd, unpriced } = estimate;
  const cost = (usd: number): string =>
    t(unpriced > 0 ? "usage.atLeast" : "suites.estimate.about", { figure: formatCost(usd) });
  const figures = {
    replays: formatCount(replays),
    judgements: judgements > 0 && formatCount(judgements),
    tokens: tokens > 0 ? t("suites.estimate.about", { figure: formatCount(tokens) }) : t("usage.unknownCost"),
    cost: costUsd === null ? t("usage.unknownCost") : cost(costUsd),
  };

  return (
    <>
      <dl className="grid grid-cols-1 gap-1">
        {(["replays", "judgements", "tokens", "cost"] as const).map(
          (name) =>
            figures[name] && (
              <div key={name} className="flex justify-between gap-4">
                <dt className="text-muted">{t(`suites.estimate.${name}`)}</dt>
                <dd className="font-mono">{figures[name]}</dd>
              </div>
            ),
        )}
      </dl>
      {unpriced > 0 && <p className="text-warning">{t("suites.estimate.unpriced", { count: unpriced })}</p>}
      <p className="text-muted text-xs">{t("suites.estimate.basis")}</p>
    </>
  );
}

interface Props {
  id: string;
  onStarted: (suiteRunId: string) => void;
  onClose: () => void;
}

/** Shows what a run would use, and starts it. */
export function RunDialog({ id, onStarted, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const params = { path: { id } };
  const estimate = useQuery({
    queryKey: ["suite-estimate", id],
    queryFn: async () => (await call(api.POST("/api/suites/{id}/estimate", { params, body: {} }))).estimate,
    meta: refetchOn("suite.", "case.", "price."),
    gcTime: 0,
  });
  const start = useMutation({
    mutationFn: () => call(api.POST("/api/suites/{id}/runs", { params, body: {} })),
    onSuccess: ({ suiteRunId }) => onStarted(suiteRunId),
  });

  return (
    <FormDialog
      label={t("suites.runTitle")}
      action={t("suites.start")}
      busy={!estimate.data || start.isPending || start.isSuccess}
      error={start.error}
      onSubmit={() => start.mutate()}
      onClose={onClose}
    >
      <QueryState query={estimate}>{(found) => <Estimate estimate={found} />}</QueryState>
    </FormDialog>
  );
}

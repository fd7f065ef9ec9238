import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Notice } from "~/components/ui/Notice";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import type { Job } from "./queries";
import { backendsOf, type JobRoster } from "./WorkerFields";

/** Offers the sandbox to a job that runs with full access, if its backend has one. */
export function SandboxOffer({ job, roster }: { job: Job; roster: JobRoster }): ReactNode {
  const { t } = useTranslation();
  const { id, version, runner, mode } = job;

  const adopt = useMutation({
    mutationFn: () =>
      call(api.PATCH("/api/hermes-jobs/{id}", { params: { path: { id } }, body: { mode: null, version } })),
    onError: (error) => reportFailure(t("sandbox.notAdopted"), error),
  });

  const backends = backendsOf(job, roster);
  const hasSandbox = backends.length > 0 && backends.every((backend) => backend?.confinement === "workspace");
  if (runner !== "studio" || mode !== "full" || !hasSandbox) return null;

  return (
    <Notice
      tone="info"
      title={t("sandbox.jobOffer")}
      detail={t("sandbox.jobOfferDetail")}
      actions={
        <Button disabled={adopt.isPending} onClick={() => adopt.mutate()}>
          {t("sandbox.use")}
        </Button>
      }
    />
  );
}

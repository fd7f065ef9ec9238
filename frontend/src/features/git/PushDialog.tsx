import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { QueryState } from "~/components/ui/QueryState";
import { showToast } from "~/components/ui/Toasts";
import { api, call, hasStatus, type Schemas } from "~/lib/api/client";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { plannedPushQuery } from "./queries";

const FACTS = ["url", "branch", "commit"] as const;

export function PushDialog({ projectId: id, onClose }: { projectId: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const plan = useQuery(plannedPushQuery(id));
  const push = useMutation({
    mutationFn: ({ url, commit }: Schemas["PlannedPush"]) =>
      call(api.POST("/api/projects/{id}/git/push", { params: { path: { id } }, body: { url, commit } })),
    onSuccess: (_, { branch, remote }) => {
      showToast({ title: t("git.pushed", { branch, remote }) }, 4000);
      onClose();
    },
    onError: (error) => hasStatus(error, 409) && plan.refetch(),
  });

  return (
    <FormDialog
      danger
      label={t("git.pushAsk")}
      action={t("git.push")}
      busy={push.isPending || !plan.data}
      error={push.error}
      onSubmit={() => plan.data && push.mutate(plan.data)}
      onClose={onClose}
    >
      <QueryState query={plan}>
        {(planned) => (
          <>
            <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-4 gap-y-2">
              {FACTS.map((name) => (
                <div key={name} className="contents">
                  <dt className="text-muted">{t(`git.facts.${name}`)}</dt>
                  <dd className="wrap-anywhere font-mono">{revealHiddenChars(planned[name])}</dd>
                </div>
              ))}
            </dl>
            <p className="text-muted">{t("git.pushEffect")}</p>
          </>
        )}
      </QueryState>
    </FormDialog>
  );
}

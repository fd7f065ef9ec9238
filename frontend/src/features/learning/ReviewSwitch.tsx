import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { reviewQuery } from "./queries";

export function ReviewSwitch({ profile }: { profile: string | undefined }): ReactNode {
  const { t } = useTranslation();
  const query = reviewQuery(profile);
  const save = useMutation({
    mutationFn: (enabled: boolean) =>
      call(api.PUT("/api/learning/review", { params: { query: { profile } }, body: { enabled } })),
    onSuccess: () => refresh(query.queryKey),
    onError: (error) => reportFailure(t("learning.notSwitched"), error),
    // Two quick changes reach the server in their order.
    scope: { id: "learning-review" },
  });

  return (
    <Card padding="none">
      <QueryState query={useQuery(query)}>
        {(isEnabled) => (
          <SettingsRow label={t("learning.switch")} description={t("learning.switchDetail")}>
            {(labelling) => (
              <input
                {...labelling}
                type="checkbox"
                className="size-5 accent-accent"
                checked={save.isPending ? save.variables : isEnabled}
                onChange={({ target }) => save.mutate(target.checked)}
              />
            )}
          </SettingsRow>
        )}
      </QueryState>
    </Card>
  );
}

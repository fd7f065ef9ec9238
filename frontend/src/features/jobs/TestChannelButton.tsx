import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { api, call } from "~/lib/api/client";

export function TestChannelButton({ id }: { id: string }): ReactNode {
  const { t } = useTranslation();
  const { data, error, isPending, mutate } = useMutation({
    mutationFn: () => call(api.POST("/api/channels/{id}/test", { params: { path: { id } } })),
  });
  const problem = error?.message ?? data?.error;
  return (
    <span className="flex min-w-0 items-center justify-end gap-2">
      <span role="status" className={problem ? "wrap-anywhere text-danger text-xs" : "text-success text-xs"}>
        {problem ?? (data && t("channels.sent"))}
      </span>
      <Button disabled={isPending} onClick={() => mutate()}>
        {t("channels.test")}
      </Button>
    </span>
  );
}

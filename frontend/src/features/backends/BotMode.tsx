import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { studioYamlQuery } from "./queries";

/** A bot's mode. A bot that is older than the modes is offered the default. */
export function BotMode({ bot: { id, mode, keepsFullMode } }: { bot: Schemas["Bot"] }): ReactNode {
  const { t } = useTranslation();

  const adopt = useMutation({
    mutationFn: () => call(api.POST("/api/assistant/bots/{id}/default-mode", { params: { path: { id } } })),
    onSuccess: () => refresh(studioYamlQuery.queryKey),
  });

  return (
    <>
      <p>{t("modes.current", { mode: t(mode ? `modes.names.${mode}` : "modes.default") })}</p>
      {keepsFullMode && (
        <div className="my-1 flex flex-wrap items-center gap-2">
          <p className="min-w-48 flex-1 text-warning">{t("sandbox.botOffer")}</p>
          <Button className="text-text" disabled={adopt.isPending} onClick={() => adopt.mutate()}>
            {t("sandbox.useDefault")}
          </Button>
        </div>
      )}
      <FormError>{adopt.error?.message}</FormError>
    </>
  );
}

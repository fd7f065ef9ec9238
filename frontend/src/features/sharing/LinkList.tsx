import type { ReactNode } from "react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button } from "~/components/ui/Button";
import type { Schemas } from "~/lib/api/client";
import { api, call } from "~/lib/api/client";
import { formatDateTime } from "~/lib/format";

/** The links to a chat that still work. */
export function LinkList({ sessionKey: key, links }: { sessionKey: string; links: Schemas["ShareLink"][] }): ReactNode {
  const { t } = useTranslation();
  const [revoking, setRevoking] = useState<string>();
  return (
    <section className="grid grid-cols-1 gap-2">
      <h3 className="font-medium">{t("links.active")}</h3>
      {links.length === 0 && <p className="text-muted">{t("links.none")}</p>}
      {links.map(({ id, expiresAt, toolOutput }) => (
        <div key={id} className="flex items-center gap-2">
          <div className="min-w-0 flex-1 text-xs">
            <p>{t("links.expires", { when: formatDateTime(expiresAt) })}</p>
            <p className="text-muted">{t(toolOutput ? "links.withTools" : "links.withoutTools")}</p>
          </div>
          <Button onClick={() => setRevoking(id)}>{t("links.revoke")}</Button>
        </div>
      ))}
      {revoking && (
        <ConfirmDialog
          label={t("links.revokeTitle")}
          action={t("links.revoke")}
          effect={t("links.revokeEffect")}
          run={() => call(api.DELETE("/api/sessions/{key}/links/{id}", { params: { path: { key, id: revoking } } }))}
          onClose={() => setRevoking(undefined)}
        />
      )}
    </section>
  );
}

import { Add01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { api, call } from "~/lib/api/client";
import { useEditedItem } from "~/lib/useEditedItem";
import { BackendDialog } from "./BackendDialog";
import { ProbeResult } from "./ProbeResult";
import { type Backend, backendsQuery } from "./queries";

export function BackendSettings(): ReactNode {
  const { t } = useTranslation();
  const [editing, setEditing] = useState<{ backend?: Backend }>();
  const [removing, setRemoving] = useState<string>();
  const query = useQuery(backendsQuery);
  const current = useEditedItem(query.data, editing?.backend?.id, () => setEditing(undefined));

  const row = (backend: Backend): ReactNode => (
    <SettingsRow
      key={backend.id}
      label={`${backend.id} · ${backend.url}`}
      description={<ProbeResult backend={backend} />}
    >
      <Button onClick={() => setEditing({ backend })}>{t("chat.edit")}</Button>
      <Button onClick={() => setRemoving(backend.id)}>{t("common.remove")}</Button>
    </SettingsRow>
  );

  const add = (
    <Button icon={Add01Icon} onClick={() => setEditing({})}>
      {t("backends.add")}
    </Button>
  );

  return (
    <section>
      <SectionHeader title={t("backends.title")} subtitle={t("backends.lead")} action={add} />
      <Card padding="none">
        <QueryState query={query}>
          {(all) =>
            all.some(({ settings }) => settings) ? (
              all.filter(({ settings }) => settings).map(row)
            ) : (
              <p className="p-4 text-muted">{t("backends.none")}</p>
            )
          }
        </QueryState>
      </Card>
      {editing && <BackendDialog backend={current} onClose={() => setEditing(undefined)} />}
      {removing && (
        <ConfirmDialog
          label={t("backends.remove", { id: removing })}
          action={t("common.remove")}
          effect={t("backends.removeEffect")}
          dependentsOf={{ kind: "backend", id: removing }}
          run={() => call(api.DELETE("/api/backends/{id}", { params: { path: { id: removing } } }))}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </section>
  );
}

import { Add01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Card } from "~/components/Card";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { FormDialog } from "~/components/Dialog";
import { Labelled, TextField } from "~/components/Fields";
import { Loaded } from "~/components/Loaded";
import { SectionHeader } from "~/components/SectionHeader";
import { SettingsRow } from "~/components/SettingsRow";
import { StatusDot } from "~/components/StatusBadge";
import { api, call, type Schemas } from "~/lib/api";
import { refresh } from "~/lib/queries";
import { type Backend, backendsQuery } from "./queries";

function Finding({ backend: { reasonLabel, capabilities, models } }: { backend: Backend }): ReactNode {
  const { t } = useTranslation();
  const kind = t(`connection.modes.${capabilities.tools ? "enhanced-hermes" : "portable"}`);
  return (
    <span className="wrap-anywhere flex items-baseline gap-2">
      <StatusDot tone={reasonLabel ? "error" : "complete"} />
      {reasonLabel ?? t("backends.found", { kind, count: models.length })}
    </span>
  );
}

function BackendDialog({ backend, onClose }: { backend?: Backend; onClose: () => void }): ReactNode {
  const [{ t }, saved] = [useTranslation(), backend?.settings];
  const fields = (field: (name: string) => string): Schemas["BackendFields"] => ({
    id: field("id"),
    url: field("url"),
    token: field("token") || undefined,
    model: field("model"),
    contextWindow: Number(field("contextWindow")),
    maxRuns: Number(field("maxRuns")),
  });
  const test = useMutation({
    mutationFn: (body: Schemas["BackendFields"]) => call(api.POST("/api/backends/test", { body })),
  });
  const save = useMutation({
    mutationFn: (body: Schemas["BackendFields"]) =>
      call(
        backend
          ? api.PATCH("/api/backends/{id}", { params: { path: { id: backend.id } }, body })
          : api.POST("/api/backends", { body }),
      ),
    onSuccess: () => refresh(backendsQuery.queryKey).then(onClose),
  });
  const tryOut = (form: HTMLFormElement | null): void => {
    const typed = new FormData(form ?? undefined);
    test.mutate(fields((name) => String(typed.get(name) ?? "")));
  };
  return (
    <FormDialog
      label={backend?.id ?? t("backends.add")}
      action={t("common.save")}
      busy={save.isPending}
      error={save.error ?? test.error}
      onSubmit={(field) => save.mutate(fields(field))}
      onClose={onClose}
    >
      <Labelled label={t("sessions.name")}>
        <TextField
          name="id"
          required
          readOnly={!!backend}
          defaultValue={backend?.id}
          placeholder="ollama"
          autoComplete="off"
        />
      </Labelled>
      <Labelled label={t("connection.fields.hermesUrl.label")}>
        <TextField
          name="url"
          required
          defaultValue={saved?.url}
          placeholder="http://127.0.0.1:11434"
          className="font-mono"
        />
      </Labelled>
      <Labelled label={t("backends.token")}>
        <TextField
          name="token"
          type="password"
          autoComplete="new-password"
          placeholder={saved?.hasToken ? t("connection.saved") : ""}
        />
      </Labelled>
      <Labelled label={t("backends.model")}>
        <TextField name="model" defaultValue={saved?.model ?? ""} className="font-mono" />
      </Labelled>
      <div className="grid grid-cols-2 items-end gap-4">
        <Labelled label={t("backends.window")}>
          <TextField name="contextWindow" type="number" min={1000} defaultValue={saved?.contextWindow ?? ""} />
        </Labelled>
        <Labelled label={t("backends.maxRuns")}>
          <TextField name="maxRuns" type="number" required min={1} defaultValue={saved?.maxRuns ?? 4} />
        </Labelled>
      </div>
      <div className="flex items-center gap-3">
        <Button disabled={test.isPending} onClick={({ currentTarget }) => tryOut(currentTarget.form)}>
          {t("backends.test")}
        </Button>
        <p role="status" className="min-w-0">
          {test.data && <Finding backend={test.data.backend} />}
        </p>
      </div>
    </FormDialog>
  );
}

export function BackendSettings(): ReactNode {
  const { t } = useTranslation();
  const [[editing, setEditing], [removing, setRemoving]] = [useState<{ backend?: Backend }>(), useState<string>()];
  const row = (backend: Backend): ReactNode => (
    <SettingsRow key={backend.id} label={`${backend.id} · ${backend.url}`} description={<Finding backend={backend} />}>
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
        <Loaded query={useQuery(backendsQuery)}>
          {(all) =>
            all.some(({ settings }) => settings) ? (
              all.filter(({ settings }) => settings).map(row)
            ) : (
              <p className="p-4 text-muted">{t("backends.none")}</p>
            )
          }
        </Loaded>
      </Card>
      {editing && <BackendDialog {...editing} onClose={() => setEditing(undefined)} />}
      {removing && (
        <ConfirmDialog
          label={t("backends.remove", { id: removing })}
          action={t("common.remove")}
          effect={t("backends.removeEffect")}
          run={() => call(api.DELETE("/api/backends/{id}", { params: { path: { id: removing } } }))}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </section>
  );
}

import { Add01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useState } from "react";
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
import { type Attempt, useForm } from "~/lib/form";
import { refresh } from "~/lib/queries";
import { type Current, useCurrent } from "~/lib/useCurrent";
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

const LABELS = {
  id: "sessions.name",
  url: "connection.fields.hermesUrl.label",
  token: "backends.token",
  model: "backends.model",
  contextWindow: "backends.window",
  maxRuns: "backends.maxRuns",
} as const;

type Values = Record<keyof typeof LABELS, string>;

function fieldsOf({ token, contextWindow, maxRuns, ...texts }: Partial<Values>): Schemas["BackendFields"] {
  const number = (typed?: string): number | undefined => (typed === undefined ? undefined : Number(typed));
  return { ...texts, token: token || undefined, contextWindow: number(contextWindow), maxRuns: number(maxRuns) };
}

function create({ values, headers }: Attempt<Values>): Promise<unknown> {
  return call(api.POST("/api/backends", { headers, body: fieldsOf(values) }));
}

function BackendDialog({ backend, onClose }: { backend?: Current<Backend>; onClose: () => void }): ReactNode {
  const [{ t }, saved] = [useTranslation(), backend?.settings];
  const test = useMutation({
    mutationFn: (body: Schemas["BackendFields"]) => call(api.POST("/api/backends/test", { body })),
  });
  const form = useForm<Values, unknown>({
    draft: `backend/${backend?.id ?? ""}`,
    isSecret: true,
    saved: {
      id: backend?.id ?? "",
      url: saved?.url ?? "",
      token: "",
      model: saved?.model ?? "",
      contextWindow: String(saved?.contextWindow ?? ""),
      maxRuns: String(saved?.maxRuns ?? 4),
    },
    version: backend?.version ?? undefined,
    isGone: backend?.isGone,
    save: (attempt) => {
      if (!backend) return create(attempt);
      const [{ changes, version, headers }, params] = [attempt, { path: { id: backend.id } }];
      return call(api.PATCH("/api/backends/{id}", { params, headers, body: { ...fieldsOf(changes), version } }));
    },
    saveAsNew: create,
    onSaved: () => void refresh(backendsQuery.queryKey).then(onClose),
    describe: (field) => ({ label: t(LABELS[field]) }),
  });
  const field = (name: keyof Values, props: ComponentProps<typeof TextField>): ReactNode => (
    <Labelled label={t(LABELS[name])}>
      <TextField {...props} {...form.bind(name)} />
    </Labelled>
  );
  return (
    <FormDialog
      label={backend?.id ?? t("backends.add")}
      action={t("common.save")}
      form={form}
      error={test.error}
      onClose={onClose}
    >
      {field("id", { required: true, readOnly: !!backend, placeholder: "ollama", autoComplete: "off" })}
      {field("url", { required: true, placeholder: "http://127.0.0.1:11434", className: "font-mono" })}
      {field("token", {
        type: "password",
        autoComplete: "new-password",
        placeholder: saved?.hasToken && !form.isGone ? t("connection.saved") : "",
      })}
      {field("model", { className: "font-mono" })}
      <div className="grid grid-cols-2 items-end gap-4">
        {field("contextWindow", { type: "number", min: 1000 })}
        {field("maxRuns", { type: "number", required: true, min: 1 })}
      </div>
      <div className="flex items-center gap-3">
        <Button disabled={test.isPending} onClick={() => test.mutate(fieldsOf(form.values))}>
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
  const query = useQuery(backendsQuery);
  const current = useCurrent(query.data, editing?.backend?.id, () => setEditing(undefined));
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
        <Loaded query={query}>
          {(all) =>
            all.some(({ settings }) => settings) ? (
              all.filter(({ settings }) => settings).map(row)
            ) : (
              <p className="p-4 text-muted">{t("backends.none")}</p>
            )
          }
        </Loaded>
      </Card>
      {editing && <BackendDialog backend={current} onClose={() => setEditing(undefined)} />}
      {removing && (
        <ConfirmDialog
          label={t("backends.remove", { id: removing })}
          action={t("common.remove")}
          effect={t("backends.removeEffect")}
          used={{ kind: "backend", id: removing }}
          run={() => call(api.DELETE("/api/backends/{id}", { params: { path: { id: removing } } }))}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </section>
  );
}

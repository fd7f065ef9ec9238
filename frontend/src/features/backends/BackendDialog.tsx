import { useMutation } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { type SaveRequest, useForm } from "~/lib/form";
import type { MaybeDeleted } from "~/lib/useEditedItem";
import { ProbeResult } from "./ProbeResult";
import { type Backend, backendsQuery } from "./queries";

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

function createBackend({ values, headers }: SaveRequest<Values>): Promise<unknown> {
  return call(api.POST("/api/backends", { headers, body: fieldsOf(values) }));
}

export function BackendDialog({
  backend,
  onClose,
}: {
  backend?: MaybeDeleted<Backend>;
  onClose: () => void;
}): ReactNode {
  const { t } = useTranslation();
  const saved = backend?.settings;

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
      if (!backend) return createBackend(attempt);
      const { changes, version, headers } = attempt;
      const params = { path: { id: backend.id } };
      return call(api.PATCH("/api/backends/{id}", { params, headers, body: { ...fieldsOf(changes), version } }));
    },
    saveAsNew: createBackend,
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
          {test.data && <ProbeResult backend={test.data.backend} />}
        </p>
      </div>
    </FormDialog>
  );
}

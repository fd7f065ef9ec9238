import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextField } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { type SaveRequest, useForm } from "~/lib/form";
import type { MaybeDeleted } from "~/lib/useEditedItem";
import { EventTypesField, eventTypeName } from "./EventTypesField";
import type { Webhook } from "./queries";

export interface SavedWebhook {
  webhook: Webhook;
  /** Only a new webhook comes with it. */
  secret?: string;
}

interface Props {
  /** Undefined when creating a webhook. */
  webhook?: MaybeDeleted<Webhook>;
  onSaved: (saved: SavedWebhook | undefined) => void;
  onClose: () => void;
}

interface Values {
  name: string;
  /** The server never returns it. */
  url: string;
  eventTypes: string[];
}

function create({ values, headers }: SaveRequest<Values>): Promise<SavedWebhook> {
  return call(api.POST("/api/webhooks", { headers, body: values }));
}

function update({ id, version }: Webhook, { changes, headers }: SaveRequest<Values>): Promise<SavedWebhook> {
  return call(api.PATCH("/api/webhooks/{id}", { params: { path: { id } }, headers, body: { ...changes, version } }));
}

export function WebhookDialog({ webhook, onSaved, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const saved: Values = { name: webhook?.name ?? "", url: "", eventTypes: webhook?.eventTypes ?? [] };

  const form = useForm({
    draft: `webhook/${webhook?.id ?? "new"}`,
    // An address often holds a key.
    isSecret: true,
    saved,
    version: webhook?.version,
    isGone: webhook?.isGone,
    save: (attempt) => (webhook ? update(webhook, attempt) : create(attempt)),
    saveAsNew: create,
    amend: async (created, attempt) => ({ ...created, ...(await update(created.webhook, attempt)) }),
    onSaved,
    describe: (field) => ({
      label: t(`triggers.fields.${field}`),
      text: field === "eventTypes" ? saved.eventTypes.map(eventTypeName).join(" · ") : undefined,
    }),
  });

  const keepsAddress = !!webhook && !form.isGone;

  return (
    <FormDialog
      label={t(webhook ? "webhooks.edit" : "webhooks.new")}
      action={t("common.save")}
      form={form}
      onClose={onClose}
    >
      <Labelled label={t("triggers.fields.url")}>
        <TextField
          type="url"
          autoComplete="off"
          required={!keepsAddress}
          placeholder={keepsAddress ? t("channels.urlKept") : "https://"}
          {...form.bind("url")}
        />
      </Labelled>
      <Labelled label={t("triggers.fields.name")}>
        <TextField placeholder={t("webhooks.nameDefault")} {...form.bind("name")} />
      </Labelled>
      <EventTypesField value={form.values.eventTypes} onChange={(eventTypes) => form.set({ eventTypes })} />
      <p className="text-muted text-xs">{t("webhooks.whatIsSent")}</p>
    </FormDialog>
  );
}

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, Select, TextField } from "~/components/ui/Fields";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { api, call, type Schemas } from "~/lib/api/client";
import { type SaveRequest, useForm } from "~/lib/form";
import type { MaybeDeleted } from "~/lib/useEditedItem";
import type { Channel } from "./queries";

const KINDS = ["telegram", "discord", "slack", "signal", "webhook"] as const;

interface Props {
  /** Undefined when creating a channel. */
  channel?: MaybeDeleted<Channel>;
  /** The ids of the Telegram bots. */
  bots: string[];
  onClose: () => void;
}

type Values = Record<"name" | "sender" | "recipient", string> & {
  kind: Channel["kind"];
  /**
   * The server never returns the URL. `changes` counts its replacements, so that someone else's change is still
   * detected.
   */
  address: { url: string; changes: number };
};

function fieldsOf({ address, ...rest }: Partial<Values>): Schemas["ChannelFields"] {
  return { ...rest, url: address?.url };
}

function updateChannel(
  { id, version }: Channel,
  { changes, headers }: SaveRequest<Values>,
): Promise<Schemas["OneChannel"]> {
  const body = { ...fieldsOf(changes), version };
  return call(api.PATCH("/api/channels/{id}", { params: { path: { id } }, headers, body }));
}

function createChannel({ values, headers }: SaveRequest<Values>): Promise<Schemas["OneChannel"]> {
  return call(api.POST("/api/channels", { headers, body: fieldsOf(values) }));
}

export function ChannelDialog({ channel, bots, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const initialKind = channel?.kind ?? (bots.length > 0 ? "telegram" : "discord");
  const senderFor = (kind: Values["kind"]): string => (kind === "telegram" ? (bots[0] ?? "") : "");

  const saved: Values = {
    kind: initialKind,
    name: channel?.name ?? "",
    address: { url: "", changes: channel?.addressChanges ?? 0 },
    sender: channel?.sender ?? senderFor(initialKind),
    recipient: channel?.recipient ?? "",
  };

  const labels: Partial<Record<keyof Values, string>> = {
    address: t("channels.url"),
    sender: t(initialKind === "telegram" ? "channels.bot" : "channels.account"),
    recipient: t(`channels.recipient.${initialKind === "telegram" ? initialKind : "signal"}`),
  };

  const form = useForm({
    draft: `channel/${channel?.id ?? "new"}`,
    // Whoever has a webhook's address can post to it.
    isSecret: true,
    saved,
    version: channel?.version,
    isGone: channel?.isGone,
    save: (attempt) => (channel ? updateChannel(channel, attempt) : createChannel(attempt)),
    saveAsNew: createChannel,
    amend: (created, attempt) => updateChannel(created.channel, attempt),
    onSaved: onClose,
    describe: (field) => ({
      label: labels[field] ?? t("jobs.fields.name"),
      text: field === "address" ? t("channels.otherAddress") : undefined,
    }),
  });

  const { kind } = form.values;

  return (
    <FormDialog
      label={t(channel ? "channels.edit" : "channels.new")}
      action={t("common.save")}
      form={form}
      onClose={onClose}
    >
      {!channel && (
        <SegmentedControl
          label={t("channels.kind")}
          choices={KINDS.map((kind) => [kind, t(`channels.kinds.${kind}`)])}
          value={kind}
          onChange={(kind) => form.set({ kind, sender: senderFor(kind) })}
        />
      )}
      <p className="text-muted">{t(`channels.hints.${kind}`)}</p>
      <Labelled label={t("jobs.fields.name")}>
        <TextField required {...form.bind("name")} />
      </Labelled>
      {kind === "telegram" ? (
        <Labelled label={t("channels.bot")}>
          <Select required {...form.bind("sender")}>
            {bots.map((id) => (
              <option key={id}>{id}</option>
            ))}
          </Select>
        </Labelled>
      ) : (
        <Labelled label={t("channels.url")}>
          <TextField
            value={form.values.address.url}
            onChange={({ target }) => form.set({ address: { ...saved.address, url: target.value } })}
            type="url"
            autoComplete="off"
            required={!channel || form.isGone}
            placeholder={channel && !form.isGone ? t("channels.urlKept") : undefined}
          />
        </Labelled>
      )}
      {kind === "signal" && (
        <Labelled label={t("channels.account")}>
          <TextField {...form.bind("sender")} />
        </Labelled>
      )}
      {(kind === "telegram" || kind === "signal") && (
        <Labelled label={t(`channels.recipient.${kind}`)}>
          <TextField required {...form.bind("recipient")} />
        </Labelled>
      )}
    </FormDialog>
  );
}

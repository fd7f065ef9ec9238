import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Choices } from "~/components/Choices";
import { FormDialog } from "~/components/Dialog";
import { Labelled, Select, TextField } from "~/components/Fields";
import { api, call, type Schemas } from "~/lib/api";
import { type Attempt, useForm } from "~/lib/form";
import type { Current } from "~/lib/useCurrent";
import type { Channel } from "./queries";

const KINDS = ["telegram", "discord", "slack", "signal", "webhook"] as const;

interface Props {
  /** None for a new one. */
  channel?: Current<Channel>;
  /** The ids of the Telegram bots. */
  bots: string[];
  onClose: () => void;
}

type Values = Record<"name" | "sender" | "recipient", string> & {
  kind: Channel["kind"];
  /** The address is never read back, so somebody else's change to it shows only in how often it was replaced. */
  address: { url: string; changes: number };
};

function fieldsOf({ address, ...rest }: Partial<Values>): Schemas["ChannelFields"] {
  return { ...rest, url: address?.url };
}

function change({ id, version }: Channel, { changes, headers }: Attempt<Values>): Promise<Schemas["OneChannel"]> {
  const body = { ...fieldsOf(changes), version };
  return call(api.PATCH("/api/channels/{id}", { params: { path: { id } }, headers, body }));
}

function create({ values, headers }: Attempt<Values>): Promise<Schemas["OneChannel"]> {
  return call(api.POST("/api/channels", { headers, body: fieldsOf(values) }));
}

export function ChannelDialog({ channel, bots, onClose }: Props): ReactNode {
  const [{ t }, first] = [useTranslation(), channel?.kind ?? (bots.length > 0 ? "telegram" : "discord")];
  const senderFor = (kind: Values["kind"]): string => (kind === "telegram" ? (bots[0] ?? "") : "");
  const saved: Values = {
    kind: first,
    name: channel?.name ?? "",
    address: { url: "", changes: channel?.addressChanges ?? 0 },
    sender: channel?.sender ?? senderFor(first),
    recipient: channel?.recipient ?? "",
  };
  const labels: Partial<Record<keyof Values, string>> = {
    address: t("channels.url"),
    sender: t(first === "telegram" ? "channels.bot" : "channels.account"),
    recipient: t(`channels.recipient.${first === "telegram" ? first : "signal"}`),
  };
  const form = useForm({
    draft: `channel/${channel?.id ?? "new"}`,
    // Whoever has a webhook's address can post to it.
    isSecret: true,
    saved,
    version: channel?.version,
    isGone: channel?.isGone,
    save: (attempt) => (channel ? change(channel, attempt) : create(attempt)),
    saveAsNew: create,
    amend: (made, attempt) => change(made.channel, attempt),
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
        <Choices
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

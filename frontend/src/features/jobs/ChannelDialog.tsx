import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Choices } from "~/components/Choices";
import { FormDialog } from "~/components/Dialog";
import { Labelled, Select, TextField } from "~/components/Fields";
import { api, call } from "~/lib/api";
import type { Channel } from "./queries";

const KINDS = ["telegram", "discord", "slack", "signal", "webhook"] as const;

interface Props {
  /** None for a new one. */
  channel?: Channel;
  /** The ids of the Telegram bots. */
  bots: string[];
  onClose: () => void;
}

export function ChannelDialog({ channel, bots, onClose }: Props): ReactNode {
  const [{ t }, [kind, setKind]] = [
    useTranslation(),
    useState(channel?.kind ?? (bots.length > 0 ? "telegram" : "discord")),
  ];
  const save = useMutation({
    mutationFn: (field: (name: string) => string) => {
      const body = {
        kind,
        name: field("name"),
        url: field("url"),
        sender: field("sender"),
        recipient: field("recipient"),
      };
      return call(
        channel
          ? api.PATCH("/api/channels/{id}", { params: { path: { id: channel.id } }, body })
          : api.POST("/api/channels", { body }),
      );
    },
    onSuccess: onClose,
  });
  return (
    <FormDialog
      label={t(channel ? "channels.edit" : "channels.new")}
      action={t("common.save")}
      busy={save.isPending}
      error={save.error}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      {!channel && (
        <Choices
          label={t("channels.kind")}
          choices={KINDS.map((kind) => [kind, t(`channels.kinds.${kind}`)])}
          value={kind}
          onChange={setKind}
        />
      )}
      <p className="text-muted">{t(`channels.hints.${kind}`)}</p>
      <Labelled label={t("jobs.fields.name")}>
        <TextField name="name" required maxLength={200} defaultValue={channel?.name} />
      </Labelled>
      {kind === "telegram" ? (
        <Labelled label={t("channels.bot")}>
          <Select name="sender" required defaultValue={channel?.sender ?? undefined}>
            {bots.map((id) => (
              <option key={id}>{id}</option>
            ))}
          </Select>
        </Labelled>
      ) : (
        <Labelled label={t("channels.url")}>
          <TextField
            name="url"
            type="url"
            autoComplete="off"
            required={!channel}
            placeholder={channel && t("channels.urlKept")}
          />
        </Labelled>
      )}
      {kind === "signal" && (
        <Labelled label={t("channels.account")}>
          <TextField name="sender" defaultValue={channel?.sender ?? ""} />
        </Labelled>
      )}
      {(kind === "telegram" || kind === "signal") && (
        <Labelled label={t(`channels.recipient.${kind}`)}>
          <TextField name="recipient" required defaultValue={channel?.recipient ?? ""} />
        </Labelled>
      )}
    </FormDialog>
  );
}

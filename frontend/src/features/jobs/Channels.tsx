import { Add01Icon, Delete02Icon, PencilEdit02Icon, SentIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button, IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { api, call } from "~/lib/api/client";
import type { AsOf } from "~/lib/asOf";
import { useEditedItem } from "~/lib/useEditedItem";
import { ChannelDialog } from "./ChannelDialog";
import { type Channel, channelsQuery } from "./queries";
import { TestChannelButton } from "./TestChannelButton";

export function Channels({ at, bots }: { at: AsOf; bots: string[] }): ReactNode {
  const { t } = useTranslation();
  const [open, setOpen] = useState<{ channel?: Channel; deleting?: Channel }>();
  const isPresent = at === undefined;
  const close = (): void => setOpen(undefined);
  const deleting = open?.deleting;
  const query = useQuery(channelsQuery(at));
  const edited = useEditedItem(query.data, open?.channel?.id, close);

  const row = (channel: Channel): ReactNode => (
    <article
      key={channel.id}
      aria-label={channel.name}
      className="flex flex-wrap items-center justify-end gap-1 rounded-lg border bg-card p-3"
    >
      <div className="min-w-40 flex-1">
        <h3 className="truncate font-medium">{channel.name}</h3>
        <p className="truncate text-muted text-xs">
          {[t(`channels.kinds.${channel.kind}`), channel.sender, channel.recipient].filter(Boolean).join(" · ")}
        </p>
      </div>
      {isPresent && (
        <>
          <TestChannelButton id={channel.id} />
          <IconButton icon={PencilEdit02Icon} label={t("channels.edit")} onClick={() => setOpen({ channel })} />
          <IconButton icon={Delete02Icon} label={t("channels.delete")} onClick={() => setOpen({ deleting: channel })} />
        </>
      )}
    </article>
  );

  const add = isPresent && (
    <Button icon={Add01Icon} onClick={() => setOpen({})}>
      {t("channels.new")}
    </Button>
  );

  return (
    <section className="grid grid-cols-1 gap-2">
      <SectionHeader title={t("channels.title")} subtitle={t("channels.about")} action={add} />
      <QueryState query={query}>
        {(channels) =>
          channels.length > 0 ? (
            channels.map(row)
          ) : (
            <EmptyState icon={SentIcon} title={t("channels.empty")} description={t("channels.emptyDetail")} />
          )
        }
      </QueryState>
      {open && !deleting && <ChannelDialog channel={edited} bots={bots} onClose={close} />}
      {deleting && (
        <ConfirmDialog
          label={t("channels.delete")}
          action={t("common.delete")}
          effect={t("channels.deleteEffect")}
          dependentsOf={{ kind: "channel", id: deleting.id }}
          run={() => call(api.DELETE("/api/channels/{id}", { params: { path: { id: deleting.id } } }))}
          onClose={close}
        />
      )}
    </section>
  );
}

import { Add01Icon, Delete02Icon, PencilEdit02Icon, SentIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/Button";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { EmptyState } from "~/components/EmptyState";
import { Loaded } from "~/components/Loaded";
import { SectionHeader } from "~/components/SectionHeader";
import { api, call } from "~/lib/api";
import type { At } from "~/lib/moment";
import { useCurrent } from "~/lib/useCurrent";
import { ChannelDialog } from "./ChannelDialog";
import { type Channel, channelsQuery } from "./queries";
import { TestButton } from "./TestButton";

export function Channels({ at, bots }: { at: At; bots: string[] }): ReactNode {
  const [{ t }, [open, setOpen]] = [useTranslation(), useState<{ channel?: Channel; doomed?: Channel }>()];
  const [isNow, close, doomed] = [at === undefined, (): void => setOpen(undefined), open?.doomed];
  const query = useQuery(channelsQuery(at));
  const edited = useCurrent(query.data, open?.channel?.id, close);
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
      {isNow && (
        <>
          <TestButton id={channel.id} />
          <IconButton icon={PencilEdit02Icon} label={t("channels.edit")} onClick={() => setOpen({ channel })} />
          <IconButton icon={Delete02Icon} label={t("channels.delete")} onClick={() => setOpen({ doomed: channel })} />
        </>
      )}
    </article>
  );
  const add = isNow && (
    <Button icon={Add01Icon} onClick={() => setOpen({})}>
      {t("channels.new")}
    </Button>
  );
  return (
    <section className="grid grid-cols-1 gap-2">
      <SectionHeader title={t("channels.title")} subtitle={t("channels.about")} action={add} />
      <Loaded query={query}>
        {(channels) =>
          channels.length > 0 ? (
            channels.map(row)
          ) : (
            <EmptyState icon={SentIcon} title={t("channels.empty")} description={t("channels.emptyDetail")} />
          )
        }
      </Loaded>
      {open && !doomed && <ChannelDialog channel={edited} bots={bots} onClose={close} />}
      {doomed && (
        <ConfirmDialog
          label={t("channels.delete")}
          action={t("common.delete")}
          effect={t("channels.deleteEffect")}
          used={{ kind: "channel", id: doomed.id }}
          run={() => call(api.DELETE("/api/channels/{id}", { params: { path: { id: doomed.id } } }))}
          onClose={close}
        />
      )}
    </section>
  );
}

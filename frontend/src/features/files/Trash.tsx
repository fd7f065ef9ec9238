import { Delete02Icon, File01Icon, Folder01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/Button";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { EmptyState } from "~/components/EmptyState";
import { Icon } from "~/components/Icon";
import { Loaded } from "~/components/Loaded";
import { report, reportFailure } from "~/components/Toasts";
import { api, call, hasStatus, type Schemas } from "~/lib/api";
import { formatCount, formatMoment, formatSize } from "~/lib/format";
import { restore, trashQuery } from "./queries";

type Item = Schemas["TrashItem"];
type Asking = { kind: "replace" | "purge"; item: Item } | { kind: "empty" };

export function Trash({ profile }: { profile: string }): ReactNode {
  const [{ t }, [asking, ask], query] = [useTranslation(), useState<Asking>(), { profile }];
  const putBack = async ({ id, path }: Item, replace: boolean): Promise<void> => {
    await restore(profile, id, replace);
    report({ title: t("revisions.restored", { path }) }, 4000);
  };
  const bringBack = useMutation({
    mutationFn: (item: Item) => putBack(item, false),
    onError: (error, item) =>
      hasStatus(error, 409) ? ask({ kind: "replace", item }) : reportFailure(t("trash.notRestored"), error),
  });
  const run = (asking: Asking): Promise<unknown> => {
    if (asking.kind === "empty") return call(api.DELETE("/api/trash", { params: { query } }));
    if (asking.kind === "replace") return putBack(asking.item, true);
    return call(api.DELETE("/api/trash/{id}", { params: { path: { id: asking.item.id }, query } }));
  };
  const row = (item: Item): ReactNode => (
    <li key={item.id} className="flex items-center gap-3 border-line-subtle border-t py-2">
      <Icon icon={item.isFolder ? Folder01Icon : File01Icon} className="text-muted" />
      <div className="min-w-0 flex-1">
        <code className="wrap-anywhere">{item.path}</code>
        <p className="text-muted text-xs">
          {[
            t(`trash.reasons.${item.reason}`, { when: formatMoment(item.at) }),
            formatSize(item.bytes),
            ...(item.area === "home" ? [t("trash.fromHome")] : []),
          ].join(" · ")}
        </p>
      </div>
      <Button disabled={bringBack.isPending} onClick={() => bringBack.mutate(item)}>
        {t("trash.restore")}
      </Button>
      <IconButton icon={Delete02Icon} label={t("trash.purge.action")} onClick={() => ask({ kind: "purge", item })} />
    </li>
  );
  const list = ({ items, limits }: Schemas["TrashList"]): ReactNode => {
    const bound = t("trash.bound", {
      days: limits.days,
      size: formatSize(limits.bytes),
      items: formatCount(limits.items),
    });
    if (items.length === 0) return <EmptyState icon={Delete02Icon} title={t("trash.none")} description={bound} />;
    return (
      <section aria-label={t("trash.title")} className="overflow-y-auto">
        <div className="mx-auto grid max-w-3xl grid-cols-1 gap-2 p-4">
          <div className="flex items-center justify-between gap-2">
            <h2 className="font-heading font-semibold text-base">{t("trash.title")}</h2>
            <Button look="danger" onClick={() => ask({ kind: "empty" })}>
              {t("trash.empty.action")}
            </Button>
          </div>
          <p className="text-muted">{bound}</p>
          <ul>{items.map(row)}</ul>
        </div>
      </section>
    );
  };
  return (
    <>
      <Loaded query={useQuery(trashQuery(profile))}>{list}</Loaded>
      {asking && (
        <ConfirmDialog
          label={t(`trash.${asking.kind}.ask`, { path: "item" in asking ? asking.item.path : "" })}
          action={t(`trash.${asking.kind}.action`)}
          effect={t(`trash.${asking.kind}.effect`)}
          run={() => run(asking)}
          onClose={() => ask(undefined)}
        />
      )}
    </>
  );
}

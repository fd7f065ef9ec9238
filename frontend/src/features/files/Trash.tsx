import { Delete02Icon, File01Icon, Folder01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button, IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { Icon } from "~/components/ui/Icon";
import { QueryState } from "~/components/ui/QueryState";
import { reportFailure, showToast } from "~/components/ui/Toasts";
import { api, call, hasStatus, type Schemas } from "~/lib/api/client";
import { formatCount, formatDateTime, formatSize } from "~/lib/format";
import { restoreFromTrash, trashQuery } from "./queries";
import { type FileScope, folderParams } from "./scope";

type Item = Schemas["TrashItem"];
type Confirmation = { kind: "replace" | "purge"; item: Item } | { kind: "empty" };

export function Trash({ scope }: { scope: FileScope }): ReactNode {
  const { t } = useTranslation();
  const [confirmation, setConfirmation] = useState<Confirmation>();
  const query = folderParams(scope);

  const restoreItem = async ({ id, path }: Item, replace: boolean): Promise<void> => {
    await restoreFromTrash(scope, id, replace);
    showToast({ title: t("revisions.restored", { path }) }, 4000);
  };

  const restoring = useMutation({
    mutationFn: (item: Item) => restoreItem(item, false),
    onError: (error, item) => {
      if (hasStatus(error, 409)) setConfirmation({ kind: "replace", item });
      else reportFailure(t("trash.notRestored"), error);
    },
  });

  const run = (confirmation: Confirmation): Promise<unknown> => {
    if (confirmation.kind === "empty") return call(api.DELETE("/api/trash", { params: { query } }));
    if (confirmation.kind === "replace") return restoreItem(confirmation.item, true);
    return call(api.DELETE("/api/trash/{id}", { params: { path: { id: confirmation.item.id }, query } }));
  };

  const row = (item: Item): ReactNode => (
    <li key={item.id} className="flex items-center gap-3 border-line-subtle border-t py-2">
      <Icon icon={item.isFolder ? Folder01Icon : File01Icon} className="text-muted" />
      <div className="min-w-0 flex-1">
        <code className="wrap-anywhere">{item.path}</code>
        <p className="text-muted text-xs">
          {[
            t(`trash.reasons.${item.reason}`, { when: formatDateTime(item.at) }),
            formatSize(item.bytes),
            ...(item.area === "home" ? [t("trash.fromHome")] : []),
          ].join(" · ")}
        </p>
      </div>
      <Button disabled={restoring.isPending} onClick={() => restoring.mutate(item)}>
        {t("trash.restore")}
      </Button>
      <IconButton
        icon={Delete02Icon}
        label={t("trash.purge.action")}
        onClick={() => setConfirmation({ kind: "purge", item })}
      />
    </li>
  );

  const list = ({ items, limits }: Schemas["TrashList"]): ReactNode => {
    const limitsText = t("trash.bound", {
      days: limits.days,
      size: formatSize(limits.bytes),
      items: formatCount(limits.items),
    });

    if (items.length === 0) return <EmptyState icon={Delete02Icon} title={t("trash.none")} description={limitsText} />;

    return (
      <section aria-label={t("trash.title")} className="overflow-y-auto">
        <div className="mx-auto grid max-w-3xl grid-cols-1 gap-2 p-4">
          <div className="flex items-center justify-between gap-2">
            <h2 className="font-heading font-semibold text-base">{t("trash.title")}</h2>
            <Button variant="danger" onClick={() => setConfirmation({ kind: "empty" })}>
              {t("trash.empty.action")}
            </Button>
          </div>
          <p className="text-muted">{limitsText}</p>
          <ul>{items.map(row)}</ul>
        </div>
      </section>
    );
  };

  return (
    <>
      <QueryState query={useQuery(trashQuery(scope))}>{list}</QueryState>
      {confirmation && (
        <ConfirmDialog
          label={t(`trash.${confirmation.kind}.ask`, { path: "item" in confirmation ? confirmation.item.path : "" })}
          action={t(`trash.${confirmation.kind}.action`)}
          effect={t(`trash.${confirmation.kind}.effect`)}
          run={() => run(confirmation)}
          onClose={() => setConfirmation(undefined)}
        />
      )}
    </>
  );
}

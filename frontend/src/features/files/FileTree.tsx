import { ArrowRight01Icon, File01Icon, Folder01Icon, Image01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { type Action, MenuButton, WithContextMenu } from "~/components/ui/Menu";
import { QueryState } from "~/components/ui/QueryState";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { formatDateTime, formatSize, formatTimeOrDate } from "~/lib/format";
import { type FileEntry, folderQuery } from "./queries";
import type { FileScope } from "./scope";

interface Props {
  scope: FileScope;
  current?: string;
  actionsFor: (entry: FileEntry) => Action[];
  onOpen: (path: string) => void;
}

function Row({ entry, ...tree }: Props & { entry: FileEntry }): ReactNode {
  const { t } = useTranslation();
  const { name, path, size, modifiedAt, type } = entry;
  const [toggledOpen, setToggledOpen] = useState<boolean>();
  const isFolder = type === "folder";
  const actions = tree.actionsFor(entry);
  const fileIcon = /\.(png|jpe?g|gif|webp|svg)$/i.test(name) ? Image01Icon : File01Icon;
  // A checkpoint does not keep the time at which a file was changed.
  const isPast = tree.scope.at !== undefined;
  const facts = [!isFolder && formatSize(size), !isPast && formatTimeOrDate(modifiedAt)];
  const isOpen = toggledOpen ?? !!tree.current?.startsWith(`${path}/`);

  return (
    <div>
      <WithContextMenu actions={actions}>
        <div
          className={clsx("group flex items-center rounded-lg hover:bg-hover", path === tree.current && "bg-active")}
        >
          <button
            type="button"
            aria-expanded={isFolder ? isOpen : undefined}
            aria-current={path === tree.current || undefined}
            title={isPast ? path : `${path}\n${formatDateTime(modifiedAt)}`}
            onClick={() => (isFolder ? setToggledOpen(!isOpen) : tree.onOpen(path))}
            className="flex h-8 min-w-0 flex-1 items-center gap-1.5 pl-1 text-left -outline-offset-2"
          >
            <Icon
              icon={ArrowRight01Icon}
              size={14}
              className={clsx("text-muted", isOpen && "rotate-90", !isFolder && "invisible")}
            />
            <Icon icon={isFolder ? Folder01Icon : fileIcon} className="text-muted" />
            <span className="min-w-12 flex-1 truncate">{name}</span>
            <span className="truncate text-muted text-xs">{facts.filter(Boolean).join(" · ")}</span>
          </button>
          {actions.length > 0 && <MenuButton label={t("files.actionsFor", { name })} actions={actions} />}
        </div>
      </WithContextMenu>
      {isFolder && isOpen && (
        <div className="ml-3 border-line-subtle border-l">
          <FileTree folder={path} {...tree} />
        </div>
      )}
    </div>
  );
}

export function FileTree({ folder, ...tree }: Props & { folder: string }): ReactNode {
  const { t } = useTranslation();
  return (
    <QueryState query={useQuery(folderQuery(tree.scope, folder))}>
      {({ entries, truncated, unreachableLinks: links }) => (
        <>
          {entries.length + links === 0 && <p className="p-2 text-muted">{t("files.emptyFolder")}</p>}
          <ShowMoreList items={entries}>{(entry) => <Row key={entry.path} entry={entry} {...tree} />}</ShowMoreList>
          {links > 0 && <p className="p-2 text-muted">{t("files.unreachableLinks", { links })}</p>}
          {truncated && <p className="p-2 text-muted">{t("files.truncated")}</p>}
        </>
      )}
    </QueryState>
  );
}

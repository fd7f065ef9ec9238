import { ArrowRight01Icon, File01Icon, Folder01Icon, Image01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Capped } from "~/components/Capped";
import { Icon } from "~/components/Icon";
import { Loaded } from "~/components/Loaded";
import { type Action, MenuButton, WithContextMenu } from "~/components/Menu";
import { formatMoment, formatSize, formatWhen } from "~/lib/format";
import { type Entry, folderQuery } from "./queries";

interface Props {
  profile?: string;
  current?: string;
  actionsFor: (entry: Entry) => Action[];
  onOpen: (path: string) => void;
}

function Row({ entry, ...tree }: Props & { entry: Entry }): ReactNode {
  const [{ t }, { name, path, size, modifiedAt, type }, [chosen, setChosen]] = [
    useTranslation(),
    entry,
    useState<boolean>(),
  ];
  const [isFolder, actions] = [type === "folder", tree.actionsFor(entry)];
  const isOpen = chosen ?? !!tree.current?.startsWith(`${path}/`);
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
            title={`${path}\n${formatMoment(modifiedAt)}`}
            onClick={() => (isFolder ? setChosen(!isOpen) : tree.onOpen(path))}
            className="flex h-8 min-w-0 flex-1 items-center gap-1.5 pl-1 text-left -outline-offset-2"
          >
            <Icon
              icon={ArrowRight01Icon}
              size={14}
              className={clsx("text-muted", isOpen && "rotate-90", !isFolder && "invisible")}
            />
            <Icon
              icon={isFolder ? Folder01Icon : /\.(png|jpe?g|gif|webp|svg)$/i.test(name) ? Image01Icon : File01Icon}
              className="text-muted"
            />
            <span className="min-w-12 flex-1 truncate">{name}</span>
            <span className="truncate text-muted text-xs">
              {isFolder ? formatWhen(modifiedAt) : `${formatSize(size)} · ${formatWhen(modifiedAt)}`}
            </span>
          </button>
          <MenuButton label={t("files.actionsFor", { name })} actions={actions} />
        </div>
      </WithContextMenu>
      {isFolder && isOpen && (
        <div className="ml-3 border-line-subtle border-l">
          <Tree folder={path} {...tree} />
        </div>
      )}
    </div>
  );
}

export function Tree({ folder, ...tree }: Props & { folder: string }): ReactNode {
  const { t } = useTranslation();
  return (
    <Loaded query={useQuery(folderQuery(tree.profile, folder))}>
      {({ entries, truncated, unreachableLinks: links }) => (
        <>
          {entries.length + links === 0 && <p className="p-2 text-muted">{t("files.emptyFolder")}</p>}
          <Capped items={entries}>{(entry) => <Row key={entry.path} entry={entry} {...tree} />}</Capped>
          {links > 0 && <p className="p-2 text-muted">{t("files.unreachableLinks", { links })}</p>}
          {truncated && <p className="p-2 text-muted">{t("files.truncated")}</p>}
        </>
      )}
    </Loaded>
  );
}

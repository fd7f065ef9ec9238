import { File01Icon, Folder01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { EmptyState } from "~/components/ui/EmptyState";
import { Icon } from "~/components/ui/Icon";
import { QueryState } from "~/components/ui/QueryState";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { hasStatus } from "~/lib/api/client";
import { formatSize } from "~/lib/format";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { type FileAddress, type Listing, listingQuery } from "./folderFiles";
import { ViewerNote } from "./ViewerParts";

interface Props extends FileAddress {
  /** A folder's path ends with a slash. */
  onOpen: (path: string) => void;
}

export function FolderListing({ onOpen, ...address }: Props): ReactNode {
  const { t } = useTranslation();
  const query = useQuery(listingQuery(address));

  const show = ({ entries, inexact, truncated }: Listing): ReactNode => (
    <>
      {address.at !== undefined && <ViewerNote>{t(inexact ? "viewers.inexact" : "viewers.pastFolder")}</ViewerNote>}
      {truncated && <ViewerNote>{t("viewers.listingCut", { count: entries.length })}</ViewerNote>}
      {entries.length === 0 ? (
        <EmptyState icon={Folder01Icon} title={t("viewers.emptyFolder")} />
      ) : (
        <div className="min-h-0 flex-1 overflow-y-auto p-1">
          <ShowMoreList items={entries}>
            {({ name, path, type, size }) => (
              <button
                key={path}
                type="button"
                onClick={({ detail }) => detail < 2 && onOpen(type === "folder" ? `${path}/` : path)}
                className="flex min-h-8 w-full items-center gap-2 rounded-md px-2 text-left -outline-offset-2 hover:bg-hover pointer-coarse:min-h-10"
              >
                <Icon icon={type === "folder" ? Folder01Icon : File01Icon} className="text-muted" />
                <span className="wrap-anywhere min-w-0 flex-1">{revealHiddenChars(name)}</span>
                {type === "file" && <span className="font-mono text-muted text-xs">{formatSize(size)}</span>}
              </button>
            )}
          </ShowMoreList>
        </div>
      )}
    </>
  );

  if (hasStatus(query.error, 404)) return <EmptyState icon={Folder01Icon} title={t("viewers.missingFolder")} />;
  return <QueryState query={query}>{show}</QueryState>;
}

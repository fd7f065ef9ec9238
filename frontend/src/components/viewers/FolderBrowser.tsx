// A folder's files, one folder or file at a time, now or at a position in the log.

import { Download04Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Fragment, type ReactNode, useMemo, useRef } from "react";
import { useTranslation } from "react-i18next";
import { FileOpenerContext } from "~/components/markdown/fileContexts";
import { IconButton } from "~/components/ui/Button";
import { api, call } from "~/lib/api/client";
import type { AsOf } from "~/lib/asOf";
import { download } from "~/lib/download";
import { FileViewer } from "./FileViewer";
import { FolderListing } from "./FolderListing";
import { downloadUrl } from "./folderFiles";

interface Props {
  sessionKey: string;
  at?: AsOf;
  /** Empty for the top folder. Any other folder's path ends with a slash. */
  path: string;
  onOpen: (path: string) => void;
  actions?: ReactNode;
}

export function FolderBrowser({ sessionKey, at, path: given, onOpen, actions }: Props): ReactNode {
  const { t } = useTranslation();
  const trail = useRef<HTMLElement>(null);
  const scope = { sessionKey };
  const folder = useQuery({
    queryKey: ["chat-folder", sessionKey],
    queryFn: () => call(api.GET("/api/workspace", { params: { query: scope } })),
    gcTime: 0,
  }).data;
  const path =
    folder && given.startsWith(`${folder.path}/`) ? given.slice(folder.path.length + 1) : given.replace(/^\.\//, "");
  const isFolder = path === "" || path.endsWith("/");
  const names = path.split("/").filter(Boolean);
  const steps = [
    { name: folder?.folderName ?? "…", path: "" },
    ...names.map((name, index) => ({ name, path: `${names.slice(0, index + 1).join("/")}/` })),
  ];

  // What was clicked goes away, and would take the focus with it.
  const opener = useMemo(() => {
    const open = (next: string): void => {
      trail.current?.focus();
      onOpen(next);
    };
    return { sessionKey, open };
  }, [sessionKey, onOpen]);

  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex min-h-10 shrink-0 items-center gap-1 border-line-subtle border-b pr-2 pl-3">
        <nav
          ref={trail}
          tabIndex={-1}
          aria-label={t("viewers.path")}
          title={folder?.path}
          className="wrap-anywhere flex min-w-0 flex-1 flex-wrap items-center gap-x-1 font-mono text-xs leading-6 outline-none"
        >
          {steps.slice(0, -1).map((step) => (
            <Fragment key={step.path}>
              <button type="button" className="text-link underline" onClick={() => opener.open(step.path)}>
                {step.name}
              </button>
              <span className="text-muted">/</span>
            </Fragment>
          ))}
          <span aria-current="location">{steps.at(-1)?.name}</span>
        </nav>
        {isFolder && at === undefined && (
          <IconButton
            icon={Download04Icon}
            label={t("viewers.downloadFolder")}
            onClick={({ detail }) => detail < 2 && download("", downloadUrl({ scope, path: names.join("/") }))}
          />
        )}
        {actions}
      </div>
      {isFolder ? (
        <FolderListing key={path} scope={scope} path={names.join("/")} at={at} onOpen={opener.open} />
      ) : (
        <FileOpenerContext value={opener}>
          <FileViewer key={path} sessionKey={sessionKey} path={path} at={at} />
        </FileOpenerContext>
      )}
    </div>
  );
}

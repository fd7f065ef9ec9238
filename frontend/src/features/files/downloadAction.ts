import { Download04Icon } from "@hugeicons/core-free-icons";
import i18next from "i18next";
import type { Action } from "~/components/ui/Menu";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { download } from "~/lib/download";
import { downloadUrl, type FileEntry } from "./queries";
import { type FileScope, folderParams } from "./scope";

/** It is fetched first, because a link would not show why the server refuses a folder that is too large. */
async function downloadArchive(scope: FileScope, path: string, name: string): Promise<void> {
  const query = { ...folderParams(scope), action: "download" as const, path };
  download(`${name}.zip`, await call(api.GET("/api/files", { params: { query }, parseAs: "blob" })));
}

/** The action that downloads a file, or a folder as a ZIP file. A folder of the past has none. */
export function downloadAction(
  scope: FileScope,
  { path, name, type }: Pick<FileEntry, "path" | "name" | "type">,
): Action[] {
  const icon = Download04Icon;
  if (type !== "folder") {
    return [{ label: i18next.t("files.download"), icon, run: () => download(name, downloadUrl(scope, path)) }];
  }
  const run = (): Promise<void> =>
    downloadArchive(scope, path, name).catch((error: Error) => reportFailure(i18next.t("files.notDownloaded"), error));
  return scope.at === undefined ? [{ label: i18next.t("files.downloadZip"), icon, run }] : [];
}

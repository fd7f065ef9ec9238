import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { QueryState } from "~/components/ui/QueryState";
import { onEvent } from "~/lib/live";
import { fetchPreviewUrl, type ViewedFile } from "./folderFiles";
import { useForFile } from "./useContent";
import { ViewerNote } from "./ViewerParts";

/** An HTML or SVG file, in a frame with an origin of its own, from which Studio cannot be read. */
export default function PageViewer({ file }: { file: ViewedFile }): ReactNode {
  const { t } = useTranslation();
  const [folderChange, setFolderChange] = useState(0);

  // Any other file of the folder may be one of the page's styles, scripts or pictures.
  useEffect(
    () =>
      onEvent(({ type, payload, position }) => {
        const isInFolder =
          (type === "checkpoint.recorded" && payload.folder === file.base) ||
          (type === "file.written" && String(payload.path).startsWith(`${file.base}/`));
        if (isInFolder) setFolderChange(position);
      }),
    [file.base],
  );

  const url = useForFile({ ...file, modifiedAt: `${file.modifiedAt} ${folderChange}` }, () => fetchPreviewUrl(file));

  return (
    <>
      <ViewerNote>{t("viewers.sandboxed")}</ViewerNote>
      <QueryState query={url}>
        {(src) => (
          // A new frame for each address keeps the reloads out of the browser's history.
          <iframe
            key={src}
            title={file.path}
            src={src}
            sandbox="allow-scripts"
            referrerPolicy="no-referrer"
            className="scheme-light min-h-0 w-full flex-1 bg-[white]"
          />
        )}
      </QueryState>
    </>
  );
}

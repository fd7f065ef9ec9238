// A picture, a sound or a video.

import { Alert02Icon } from "@hugeicons/core-free-icons";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { asDataUrl } from "~/lib/images";
import { kindOf } from "./fileKinds";
import { downloadUrl, fetchBytes, fetchPreviewUrl, type ViewedFile } from "./folderFiles";
import { useForFile } from "./useContent";
import { ViewerScroller } from "./ViewerParts";

async function mediaUrl(file: ViewedFile, signal: AbortSignal): Promise<string> {
  if (file.at === undefined) return fetchPreviewUrl(file);
  if (!/\.svg$/i.test(file.path)) return downloadUrl(file);
  // A browser shows SVG only under its own type, and a blob's address would have Studio's origin.
  return asDataUrl(new Blob([await fetchBytes(file, signal)], { type: "image/svg+xml" }));
}

export default function MediaViewer({ file }: { file: ViewedFile }): ReactNode {
  const { t } = useTranslation();
  const [brokenUrl, setBrokenUrl] = useState<string>();
  const kind = kindOf(file.path);

  const show = (src: string): ReactNode => {
    if (src === brokenUrl) return <EmptyState icon={Alert02Icon} title={t("viewers.unplayable")} />;
    const source = { src, onError: () => setBrokenUrl(src) };
    const Player = kind === "audio" || kind === "video" ? kind : undefined;
    return (
      <ViewerScroller className="flex p-3">
        {Player ? (
          <Player {...source} controls preload="metadata" aria-label={file.path} className="m-auto max-h-full w-full" />
        ) : (
          <img {...source} alt={file.path} className="m-auto max-w-full" />
        )}
      </ViewerScroller>
    );
  };

  return <QueryState query={useForFile(file, (signal) => mediaUrl(file, signal))}>{show}</QueryState>;
}

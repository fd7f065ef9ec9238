import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { api, call, studioUrl } from "~/lib/api/client";
import { formatSize } from "~/lib/format";
import type { ChangedFile, ChangedSide, ContentScope } from "./changeList";

interface VersionProps {
  name: "before" | "after";
  path: string;
  side: ChangedSide;
  scope: ContentScope;
}

function storedUrl({ name, path, side, scope }: VersionProps): string | undefined {
  if (side.checkpoint != null) {
    return studioUrl(`api/checkpoints/${side.checkpoint}/file?${new URLSearchParams({ path, side: name })}`);
  }
  if (side.gitObject == null) return undefined;
  return studioUrl(`api/projects/${scope.projectId}/git/objects/${side.gitObject}?${new URLSearchParams({ path })}`);
}

function ImageVersion(props: VersionProps): ReactNode {
  const { t } = useTranslation();
  const { name, path, side, scope } = props;
  const stored = storedUrl(props);
  const query = scope.worktreeId ? { path, worktreeId: scope.worktreeId } : { path, projectId: scope.projectId };
  const current = useQuery({
    queryKey: ["changed-image", query, side.size],
    queryFn: () => call(api.GET("/api/files/preview", { params: { query } })),
    enabled: !stored,
    gcTime: 0,
  });
  const url = stored ?? (current.data && `${current.data.url}?size=${side.size}`);

  return (
    <figure className="grid min-w-0 flex-1 content-start justify-items-start gap-1">
      <figcaption className="text-muted text-xs">
        {t(`changes.sides.${name}`)} · {formatSize(side.size)}
      </figcaption>
      {url && <img src={url} alt={t(`changes.images.${name}`, { path })} className="max-h-80 max-w-full border" />}
      {current.error && <p className="text-danger">{current.error.message}</p>}
    </figure>
  );
}

/** A changed picture, as it was and as it became. Other files show nothing. */
export function ImageVersions({ file, scope }: { file: ChangedFile; scope: ContentScope }): ReactNode {
  const { path, from, before, after } = file;
  if (!/\.(png|jpe?g|gif|webp|avif|bmp|ico|svg)$/i.test(path)) return null;
  return (
    <div className="flex gap-3 p-3 empty:hidden">
      {before?.kept && !before.isLink && <ImageVersion name="before" path={from ?? path} side={before} scope={scope} />}
      {after?.kept && !after.isLink && <ImageVersion name="after" path={path} side={after} scope={scope} />}
    </div>
  );
}

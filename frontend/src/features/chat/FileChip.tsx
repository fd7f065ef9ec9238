import { File01Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { Icon } from "~/components/ui/Icon";
import { formatSize } from "~/lib/format";

interface Props {
  name: string;
  size: number;
  /** The URL of a thumbnail. */
  preview?: string;
  children?: ReactNode;
}

export function FileChip({ name, size, preview, children }: Props): ReactNode {
  return (
    <span className="inline-flex min-h-8 max-w-full items-center gap-2 rounded-lg border bg-card px-2 text-xs">
      {preview ? (
        <img src={preview} alt="" loading="lazy" className="my-1 -ml-1 size-14 shrink-0 rounded-md object-cover" />
      ) : (
        <Icon icon={File01Icon} size={14} className="text-muted" />
      )}
      <span className="truncate">{name}</span>
      <span className="shrink-0 font-mono text-muted">{formatSize(size)}</span>
      {children}
    </span>
  );
}

/** Pairs each file with its index, for use as a React key. Names may repeat, and the list is never reordered. */
export function withIndexes<T>(files: readonly T[]): { file: T; number: number }[] {
  return files.map((file, number) => ({ file, number }));
}

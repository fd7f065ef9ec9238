import type { ReactNode } from "react";
import { FileViewer } from "~/components/viewers/FileViewer";
import type { FileScope } from "./scope";

/** A file that is shown as what it is, and not edited. */
export function PreviewedFile({
  scope: { projectId, worktreeId, at },
  path,
}: {
  scope: FileScope;
  path: string;
}): ReactNode {
  return (
    <>
      <h2 className="shrink-0 truncate border-line-subtle border-b px-3 py-2 font-mono" title={path}>
        {path}
      </h2>
      <FileViewer {...{ path, projectId, worktreeId, at }} />
    </>
  );
}

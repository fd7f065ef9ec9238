import { ArrowRight01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { type ReactNode, useId } from "react";
import { Icon } from "~/components/ui/Icon";
import { QueryState } from "~/components/ui/QueryState";
import { revealHiddenChars } from "~/lib/hiddenChars";
import type { ChangedFile, ChangeList, ContentScope } from "./changeList";
import type { Comments } from "./comments";
import { DiffView } from "./DiffView";
import { FileLabel } from "./FileLabel";
import { fileFacts } from "./fileFacts";
import { ImageVersions } from "./ImageVersions";

interface DiffProps {
  file: ChangedFile;
  isSplit: boolean;
  comments?: Comments;
  loadFile: (path: string) => Promise<ChangeList>;
}

function OmittedDiff({ file, loadFile, ...rest }: DiffProps): ReactNode {
  const query = useQuery({
    queryKey: ["omitted-diff", useId(), file],
    queryFn: async () => (await loadFile(file.path)).changes.find(({ path }) => path === file.path)?.diff ?? "",
    gcTime: 0,
  });
  return <QueryState query={query}>{(diff) => <DiffView path={file.path} diff={diff} {...rest} />}</QueryState>;
}

interface Props extends DiffProps {
  id: string;
  scope: ContentScope;
  actions: ReactNode;
  isOpen: boolean;
  onToggle: () => void;
}

/** A changed file as one line, which opens to its diff. */
export function FileChange({ id, scope, actions, isOpen, onToggle, ...diffProps }: Props): ReactNode {
  const { file, comments } = diffProps;
  const facts = fileFacts(file);
  const isSplit = diffProps.isSplit && !!file.before && !!file.after;

  return (
    <section id={id} aria-label={file.path} className="scroll-mt-2 overflow-clip rounded-lg border bg-panel">
      <div className="sticky top-0 z-1 flex items-center gap-1 bg-card pr-1">
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={onToggle}
          className="flex min-h-9 min-w-0 flex-1 items-center gap-2 px-2 text-left -outline-offset-2"
        >
          <Icon icon={ArrowRight01Icon} size={14} className={clsx("text-muted", isOpen && "rotate-90")} />
          <FileLabel file={file} />
        </button>
        {actions}
      </div>
      {isOpen && (
        <>
          {facts.length > 0 && (
            <ul className="wrap-anywhere grid gap-1 px-3 py-2 text-muted text-xs">
              {facts.map((fact) => (
                <li key={fact}>{revealHiddenChars(fact)}</li>
              ))}
            </ul>
          )}
          <ImageVersions file={file} scope={scope} />
          {file.diffOmitted && <OmittedDiff {...diffProps} isSplit={isSplit} />}
          {file.diff && <DiffView path={file.path} diff={file.diff} isSplit={isSplit} comments={comments} />}
        </>
      )}
    </section>
  );
}

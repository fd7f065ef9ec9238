import { ArrowUp01Icon, Folder01Icon, GitBranchIcon, Home01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/ui/Button";
import { Labelled, TextField } from "~/components/ui/Fields";
import { Icon } from "~/components/ui/Icon";
import { QueryState } from "~/components/ui/QueryState";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { foldersQuery } from "./queries";

const HOME = "~";

function FolderList({ path, onOpen }: { path: string; onOpen: (path: string) => void }): ReactNode {
  const { t } = useTranslation();
  const frame = useRef<HTMLFieldSetElement>(null);
  const query = useQuery(foldersQuery(path));
  const parent = query.data?.parent;

  const open = (next: string): void => {
    // The button that was pressed is about to disappear.
    frame.current?.focus();
    onOpen(next);
  };

  return (
    <fieldset ref={frame} tabIndex={-1} aria-label={t("projects.folders")} className="min-w-0 rounded-lg border">
      <div className="flex items-center gap-1 border-line-subtle border-b p-1">
        <IconButton
          icon={ArrowUp01Icon}
          label={t("projects.parentFolder")}
          disabled={!parent}
          onClick={() => open(parent ?? HOME)}
        />
        <IconButton icon={Home01Icon} label={t("projects.homeFolder")} onClick={() => open(HOME)} />
        <code className="min-w-0 flex-1 truncate text-muted text-xs">{query.data?.path ?? path}</code>
      </div>
      <div key={query.data?.path} className="h-48 overflow-y-auto p-1">
        <QueryState query={query}>
          {({ folders, truncated }) => (
            <>
              {folders.length === 0 && <p className="p-2 text-muted">{t("projects.noFolders")}</p>}
              <ShowMoreList items={folders}>
                {({ name, path, isRepository }) => (
                  <button
                    key={path}
                    type="button"
                    className="flex h-8 w-full items-center gap-2 rounded-lg px-2 text-left -outline-offset-2 hover:bg-hover pointer-coarse:h-10"
                    onClick={({ detail }) => {
                      // The second click of a double click would land on a folder of the next list.
                      if (detail < 2) open(path);
                    }}
                  >
                    <Icon icon={isRepository ? GitBranchIcon : Folder01Icon} className="text-muted" />
                    <span className="min-w-0 flex-1 truncate">{name}</span>
                    {isRepository && <span className="text-muted text-xs">{t("projects.repository")}</span>}
                  </button>
                )}
              </ShowMoreList>
              {truncated && <p className="p-2 text-muted">{t("projects.moreFolders")}</p>}
            </>
          )}
        </QueryState>
      </div>
    </fieldset>
  );
}

interface Props {
  label: string;
  value: string;
  required: boolean;
  onChange: (path: string) => void;
}

/** A folder of Studio's machine, typed or browsed to. The folder that is open in the list is the chosen one. */
export function FolderPicker({ label, value, required, onChange }: Props): ReactNode {
  const { t } = useTranslation();
  const [listed, setListed] = useState<string>();

  return (
    <div className="grid grid-cols-1 gap-2">
      <div className="grid grid-cols-[minmax(0,1fr)_auto] items-end gap-2">
        <Labelled label={label}>
          <TextField
            required={required}
            autoComplete="off"
            spellCheck={false}
            className="font-mono"
            placeholder={required ? "~/code/my-app" : HOME}
            value={value}
            onChange={({ target }) => onChange(target.value)}
          />
        </Labelled>
        <Button aria-expanded={!!listed} onClick={() => setListed(listed ? undefined : value.trim() || HOME)}>
          {t("projects.browse")}
        </Button>
      </div>
      {listed && (
        <FolderList
          path={listed}
          onOpen={(path) => {
            setListed(path);
            onChange(path);
          }}
        />
      )}
    </div>
  );
}

import { useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Dialog } from "~/components/ui/Dialog";
import { FormError } from "~/components/ui/Fields";
import { findQuery } from "./queries";
import type { FileScope } from "./scope";

export type FindMode = "name" | "text";

interface Props {
  scope: FileScope;
  by: FindMode;
  onOpen: (path: string, line?: number) => void;
  onClose: () => void;
}

export function FileFinder({ scope, by, onOpen, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const [q, setQ] = useState("");

  const { data, error } = useQuery(findQuery(by, scope, q));

  const label = t(`files.find.${by}`);

  return (
    <Dialog label={label} onClose={onClose}>
      <Command label={label} shouldFilter={false} vimBindings={false} loop>
        <Command.Input
          autoFocus
          value={q}
          onValueChange={setQ}
          placeholder={label}
          className="h-12 w-full border-b px-4 outline-none"
        />
        <Command.List label={t("palette.results")} className="max-h-[50dvh] overflow-y-auto p-2">
          {data && <Command.Empty className="p-4 text-center text-muted">{t("palette.empty")}</Command.Empty>}
          {data?.results.map(({ path, line, text }) => (
            <Command.Item
              key={`${path}:${line}`}
              value={`${path}:${line}`}
              onSelect={() => {
                onClose();
                onOpen(path, line);
              }}
              className="cursor-pointer rounded-lg p-2 font-mono text-xs aria-selected:bg-active"
            >
              <p className="truncate">{text ?? path}</p>
              {line && <p className="truncate text-muted">{`${path}:${line}`}</p>}
            </Command.Item>
          ))}
        </Command.List>
        <div className="px-4 pb-2 text-muted empty:hidden">
          {data?.truncated && t("files.moreHits")}
          <FormError>{error?.message}</FormError>
        </div>
      </Command>
    </Dialog>
  );
}

import { Add01Icon, Cancel01Icon, ComputerTerminal01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { ProjectSelect } from "~/components/domain/ProjectSelect";
import { Button, IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState, Skeleton } from "~/components/ui/QueryState";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { refetchOn, refresh } from "~/lib/api/queries";
import { useProjects } from "~/lib/projects";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { loadLocal, saveLocal } from "~/lib/storage";

// xterm.js measures its font only once, so the font must be loaded first.
const TerminalView = lazy(async () => {
  const [module] = await Promise.all([import("./TerminalView"), document.fonts.load('13px "JetBrains Mono Variable"')]);
  return module;
});
const KEY = ["terminals"];

/** In the list of folders, the one that the open chat works in. */
const CHAT_FOLDER = "chat";

interface Props {
  /** New terminals start in this chat's folder or this project's, until the user chooses another. */
  sessionKey?: string;
  projectId?: string;
  /** It ends the row of tabs. */
  trailing?: ReactNode;
}

/** The server's terminals, as tabs. */
export function Terminals({ sessionKey, projectId, trailing }: Props): ReactNode {
  const { t } = useTranslation();
  const [chosen, setChosen] = useState(loadLocal("terminal"));
  const [closing, setClosing] = useState<string>();
  const [chosenFolder, setFolder] = useState<string>();
  const usualFolder = sessionKey ? CHAT_FOLDER : (projectId ?? "");
  const folder = chosenFolder === CHAT_FOLDER ? usualFolder : (chosenFolder ?? usualFolder);
  const place = folder === CHAT_FOLDER ? { sessionKey } : { projectId: folder || undefined };
  const projects = useProjects();

  const query = useQuery({
    queryKey: KEY,
    queryFn: async () => (await call(api.GET("/api/terminals"))).terminals,
    meta: refetchOn("terminal."),
  });

  const choose = (id: string): void => {
    saveLocal("terminal", id);
    setChosen(id);
  };

  const open = useMutation({
    mutationFn: () => call(api.POST("/api/terminals", { body: place })),
    onSuccess: ({ terminal }) => refresh(KEY).then(() => choose(terminal.id)),
    onError: (error) => reportFailure(t("terminal.notOpened"), error),
  });

  useShortcut(SHORTCUTS.terminal.newTerminal, () => open.mutate());
  const all = query.data ?? [];
  const current = (all.find(({ id }) => id === chosen) ?? all.at(-1))?.id;

  const add = (
    <Button variant="primary" disabled={open.isPending} onClick={() => open.mutate()}>
      {t("terminal.new")}
    </Button>
  );

  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex shrink-0 items-center gap-1 overflow-x-auto border-line-subtle border-b p-1">
        {all.map(({ id, command, cwd }, index) => {
          const project = projects.find(({ path }) => path === cwd);
          const shellName = project ? `${project.name} ${index + 1}` : t("terminal.numbered", { number: index + 1 });
          const name = command[0] ?? shellName;

          return (
            <div
              key={id}
              className={clsx("flex shrink-0 items-center rounded-lg", id === current ? "bg-active" : "text-muted")}
            >
              <button
                type="button"
                aria-current={id === current || undefined}
                title={cwd}
                className="h-8 max-w-40 truncate pl-3"
                onClick={() => choose(id)}
              >
                {name}
              </button>
              <IconButton
                icon={Cancel01Icon}
                label={t("terminal.closeNamed", { name })}
                onClick={() => setClosing(id)}
              />
            </div>
          );
        })}
        <IconButton
          icon={Add01Icon}
          label={t("terminal.newTab")}
          disabled={open.isPending}
          onClick={() => open.mutate()}
        />
        <ProjectSelect
          aria-label={t("terminal.folder")}
          title={t("terminal.folder")}
          className="w-44 shrink-0"
          noneLabel={t("projects.defaultWorkspace")}
          value={folder}
          onChange={setFolder}
        >
          {sessionKey && <option value={CHAT_FOLDER}>{t("terminal.chatFolder")}</option>}
        </ProjectSelect>
        <span className="flex-1" />
        {trailing}
      </div>
      <QueryState query={query}>
        {() =>
          current ? (
            <Suspense fallback={<Skeleton />}>
              <TerminalView key={current} id={current} />
            </Suspense>
          ) : (
            <EmptyState
              icon={ComputerTerminal01Icon}
              title={t("terminal.empty")}
              description={t("terminal.emptyDetail")}
              action={add}
            />
          )
        }
      </QueryState>
      {closing && (
        <ConfirmDialog
          label={t("terminal.close")}
          action={t("common.close")}
          effect={t("terminal.closeEffect")}
          run={() => call(api.POST("/api/terminal-close", { body: { sessionId: closing } })).then(() => refresh(KEY))}
          onClose={() => setClosing(undefined)}
        />
      )}
    </div>
  );
}

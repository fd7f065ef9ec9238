import { FileSearchIcon, Folder01Icon, Search01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { FullHeightPage } from "~/app/shell/Page";
import { ProjectSelect } from "~/components/domain/ProjectSelect";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { WorktreeButton } from "~/components/domain/worktrees/WorktreeButton";
import { IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SplitView, SplitViewRow } from "~/components/ui/SplitView";
import { AgentFolderNotice } from "~/features/files/AgentFolderNotice";
import { downloadAction } from "~/features/files/downloadAction";
import { FileFinder, type FindMode } from "~/features/files/FileFinder";
import { FileTree } from "~/features/files/FileTree";
import { InexactPastNotice } from "~/features/files/InexactPastNotice";
import { OpenFile } from "~/features/files/OpenFile";
import { type FileScope, folderParams } from "~/features/files/scope";
import { Trash } from "~/features/files/Trash";
import { useFileActions } from "~/features/files/useFileActions";
import { api, call, hasStatus } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { useIsReadOnly } from "~/lib/rights";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { ProfileSelect } from "~/pages/hermes/ProfileSelect";
import { NoHome } from "~/pages/hermes/RequireHome";

function FileBrowser({ scope, folder }: { scope: FileScope; folder: string }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const search = useSearch({ from: "/files" });
  const place = { profile: search.profile, project: search.project, worktree: search.worktree };
  const isPresent = scope.at === undefined;
  const canChange = !useIsReadOnly();
  const showsTrash = canChange && !!search.trash;
  const [findMode, setFindMode] = useState<FindMode>();
  const onOpen = (path?: string, line?: number): void =>
    void navigate({ to: "/files", search: { ...place, path, line } });
  const { inFolder, actionsFor, send, dialog } = useFileActions(scope, search.path, onOpen);
  useShortcut(SHORTCUTS.editor.quickOpen, isPresent && (() => setFindMode("name")));
  useShortcut(SHORTCUTS.editor.searchFiles, isPresent && (() => setFindMode("text")));

  const tools = [
    ...(canChange ? inFolder("") : []),
    { label: t("files.find.name"), icon: FileSearchIcon, run: () => setFindMode("name") },
    { label: t("files.find.text"), icon: Search01Icon, run: () => setFindMode("text") },
    ...downloadAction(scope, { path: "", name: folder.split("/").at(-1) ?? "", type: "folder" }),
  ];

  const list = (
    <>
      <InexactPastNotice scope={scope} />
      {isPresent && (
        <div className="flex gap-1">
          {tools.map(({ label, icon, run }) => (
            <IconButton key={label} icon={icon} label={label} onClick={run} />
          ))}
        </div>
      )}
      <nav
        aria-label={t("screens.files")}
        className="flex-1 overflow-y-auto"
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => {
          event.preventDefault();
          if (canChange && event.dataTransfer.files.length > 0) send("", [...event.dataTransfer.files]);
        }}
      >
        <FileTree folder="" current={search.path} {...{ scope, actionsFor, onOpen }} />
      </nav>
      {canChange && (
        <div>
          <SplitViewRow
            label={t("trash.title")}
            current={!!search.trash}
            onClick={() => navigate({ to: "/files", search: { ...place, trash: true } })}
          />
        </div>
      )}
    </>
  );

  return (
    <SplitView list={list} onBack={!!(search.path || showsTrash) && (() => onOpen())}>
      {showsTrash && <Trash scope={scope} />}
      {!showsTrash && search.path && (
        <OpenFile key={search.path} scope={scope} path={search.path} line={search.line} hasViewers={!search.profile} />
      )}
      {!showsTrash && !search.path && (
        <EmptyState
          icon={Folder01Icon}
          title={t("files.choose")}
          description={
            isPresent && !canChange ? folder : t(isPresent ? "files.chooseDetail" : "files.chooseInPast", { folder })
          }
        />
      )}
      {findMode && <FileFinder scope={scope} by={findMode} onOpen={onOpen} onClose={() => setFindMode(undefined)} />}
      {dialog}
    </SplitView>
  );
}

export function FilesPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { profile, project: projectId, worktree: worktreeId, at } = useSearch({ from: "/files" });
  const folder = folderParams({ profile, projectId, worktreeId });
  const query = useQuery({
    queryKey: ["workspace", folder],
    queryFn: () => call(api.GET("/api/workspace", { params: { query: folder } })),
    staleTime: 0,
    meta: refetchOn("profile.", "config.", "gateway.", "project.", "worktree."),
  });
  // A worktree that is merged or discarded while it is shown takes its folder with it.
  const isGone = hasStatus(query.error, 404) || hasStatus(query.error, 409);

  const actions = (
    <>
      <ProjectSelect
        aria-label={t("projects.fields.path")}
        className="max-w-48"
        noneLabel={t("projects.defaultWorkspace")}
        value={worktreeId ?? projectId}
        onChange={(id) => navigate({ to: "/files", search: { project: id || undefined } })}
      >
        {worktreeId && <option value={worktreeId}>{t("worktrees.one")}</option>}
      </ProjectSelect>
      {worktreeId && <WorktreeButton id={worktreeId} isCompact />}
      {!projectId && !worktreeId && <ProfileSelect followsActive />}
    </>
  );

  return (
    <FullHeightPage actions={actions}>
      {query.data && at === undefined && (
        <AdminsOnly>
          <AgentFolderNotice folder={query.data.path} isElsewhere={query.data.agentElsewhere} />
        </AdminsOnly>
      )}
      <QueryState query={isGone ? { ...query, data: undefined } : query}>
        {({ profile, path }) =>
          profile ? <FileBrowser key={path} scope={{ profile, projectId, worktreeId, at }} folder={path} /> : <NoHome />
        }
      </QueryState>
    </FullHeightPage>
  );
}

import { FileSearchIcon, Folder01Icon, Search01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { FullHeightPage } from "~/app/shell/Page";
import { IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SplitView, SplitViewRow } from "~/components/ui/SplitView";
import { AgentFolderNotice } from "~/features/files/AgentFolderNotice";
import { FileFinder, type FindMode } from "~/features/files/FileFinder";
import { FileTree } from "~/features/files/FileTree";
import { OpenFile } from "~/features/files/OpenFile";
import { Trash } from "~/features/files/Trash";
import { useFileActions } from "~/features/files/useFileActions";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { ProfileSelect } from "~/pages/hermes/ProfileSelect";
import { NoHome } from "~/pages/hermes/RequireHome";

function FileBrowser({ profile, folder }: { profile: string; folder: string }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const search = useSearch({ from: "/files" });
  const [findMode, setFindMode] = useState<FindMode>();
  const onOpen = (path?: string, line?: number): void =>
    void navigate({ to: "/files", search: { profile: search.profile, path, line } });
  const { inFolder, actionsFor, send, dialog } = useFileActions(profile, search.path, onOpen);
  useShortcut(SHORTCUTS.editor.quickOpen, () => setFindMode("name"));
  useShortcut(SHORTCUTS.editor.searchFiles, () => setFindMode("text"));

  const tools = [
    ...inFolder(""),
    { label: t("files.find.name"), icon: FileSearchIcon, run: () => setFindMode("name") },
    { label: t("files.find.text"), icon: Search01Icon, run: () => setFindMode("text") },
  ];

  const list = (
    <>
      <div className="flex gap-1">
        {tools.map(({ label, icon, run }) => (
          <IconButton key={label} icon={icon} label={label} onClick={run} />
        ))}
      </div>
      <nav
        aria-label={t("screens.files")}
        className="flex-1 overflow-y-auto"
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => {
          event.preventDefault();
          if (event.dataTransfer.files.length > 0) send("", [...event.dataTransfer.files]);
        }}
      >
        <FileTree folder="" current={search.path} {...{ profile, actionsFor, onOpen }} />
      </nav>
      <div>
        <SplitViewRow
          label={t("trash.title")}
          current={!!search.trash}
          onClick={() => navigate({ to: "/files", search: { profile: search.profile, trash: true } })}
        />
      </div>
    </>
  );

  return (
    <SplitView list={list} onBack={!!(search.path || search.trash) && (() => onOpen())}>
      {search.trash && <Trash profile={profile} />}
      {!search.trash && search.path && (
        <OpenFile key={search.path} profile={profile} path={search.path} line={search.line} />
      )}
      {!search.trash && !search.path && (
        <EmptyState icon={Folder01Icon} title={t("files.choose")} description={t("files.chooseDetail", { folder })} />
      )}
      {findMode && (
        <FileFinder profile={profile} by={findMode} onOpen={onOpen} onClose={() => setFindMode(undefined)} />
      )}
      {dialog}
    </SplitView>
  );
}

export function FilesPage(): ReactNode {
  const { profile } = useSearch({ from: "/files" });
  const query = useQuery({
    queryKey: ["workspace", profile],
    queryFn: () => call(api.GET("/api/workspace", { params: { query: { profile } } })),
    staleTime: 0,
    meta: refetchOn("profile.", "config.", "gateway."),
  });
  return (
    <FullHeightPage actions={<ProfileSelect followsActive />}>
      {query.data && <AgentFolderNotice folder={query.data.path} isElsewhere={query.data.agentElsewhere} />}
      <QueryState query={query}>
        {({ profile, path }) => (profile ? <FileBrowser key={path} profile={profile} folder={path} /> : <NoHome />)}
      </QueryState>
    </FullHeightPage>
  );
}

import { FileSearchIcon, Folder01Icon, Search01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/Button";
import { EmptyState } from "~/components/EmptyState";
import { Loaded } from "~/components/Loaded";
import { Split, SplitRow } from "~/components/Split";
import { AgentElsewhere } from "~/features/files/AgentElsewhere";
import { Finder, type Seeking } from "~/features/files/Finder";
import { OpenFile } from "~/features/files/OpenFile";
import { Trash } from "~/features/files/Trash";
import { Tree } from "~/features/files/Tree";
import { useFileActions } from "~/features/files/useFileActions";
import { api, call } from "~/lib/api";
import { following } from "~/lib/queries";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { NoHome, ProfileSelect } from "./home";
import { Screen } from "./Page";

function Browser({ profile, folder }: { profile: string; folder: string }): ReactNode {
  const [{ t }, navigate, search, [seeking, seek]] = [
    useTranslation(),
    useNavigate(),
    useSearch({ from: "/files" }),
    useState<Seeking>(),
  ];
  const onOpen = (path?: string, line?: number): void =>
    void navigate({ to: "/files", search: { profile: search.profile, path, line } });
  const { inFolder, actionsFor, send, dialog } = useFileActions(profile, search.path, onOpen);
  useShortcut(SHORTCUTS.editor.quickOpen, () => seek("name"));
  useShortcut(SHORTCUTS.editor.searchFiles, () => seek("text"));
  const tools = [
    ...inFolder(""),
    { label: t("files.find.name"), icon: FileSearchIcon, run: () => seek("name") },
    { label: t("files.find.text"), icon: Search01Icon, run: () => seek("text") },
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
        <Tree folder="" current={search.path} {...{ profile, actionsFor, onOpen }} />
      </nav>
      <div>
        <SplitRow
          label={t("trash.title")}
          current={!!search.trash}
          onClick={() => navigate({ to: "/files", search: { profile: search.profile, trash: true } })}
        />
      </div>
    </>
  );
  return (
    <Split list={list} onBack={!!(search.path || search.trash) && (() => onOpen())}>
      {search.trash ? (
        <Trash profile={profile} />
      ) : search.path ? (
        <OpenFile key={search.path} profile={profile} path={search.path} line={search.line} />
      ) : (
        <EmptyState icon={Folder01Icon} title={t("files.choose")} description={t("files.chooseDetail", { folder })} />
      )}
      {seeking && <Finder profile={profile} by={seeking} onOpen={onOpen} onClose={() => seek(undefined)} />}
      {dialog}
    </Split>
  );
}

export function FilesPage(): ReactNode {
  const [{ t }, { profile }] = [useTranslation(), useSearch({ from: "/files" })];
  const query = useQuery({
    queryKey: ["workspace", profile],
    queryFn: () => call(api.GET("/api/workspace", { params: { query: { profile } } })),
    staleTime: 0,
    meta: following("profile.", "config.", "gateway."),
  });
  return (
    <Screen title={t("screens.files")} actions={<ProfileSelect followsActive />}>
      {query.data && <AgentElsewhere folder={query.data.path} isElsewhere={query.data.agentElsewhere} />}
      <Loaded query={query}>
        {({ profile, path }) => (profile ? <Browser key={path} profile={profile} folder={path} /> : <NoHome />)}
      </Loaded>
    </Screen>
  );
}

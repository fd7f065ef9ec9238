import { Add01Icon, BookOpen01Icon, BrainIcon, Cancel01Icon } from "@hugeicons/core-free-icons";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/Button";
import { Choices } from "~/components/Choices";
import { FormDialog } from "~/components/Dialog";
import { EmptyState } from "~/components/EmptyState";
import { Labelled, TextField } from "~/components/Fields";
import { Skeleton } from "~/components/Loaded";
import { Split } from "~/components/Split";
import { putBack } from "~/features/chat/drafts";
import { NEW } from "~/features/chat/queries";
import { NewPageDialog } from "~/features/knowledge/NewPageDialog";
import { PageEditor } from "~/features/knowledge/PageEditor";
import { PageList } from "~/features/knowledge/PageList";
import { PageView } from "~/features/knowledge/PageView";
import { IN_MEMORY } from "~/features/knowledge/queries";
import { MemoryFile } from "~/features/memory/MemoryFile";
import { MemoryList } from "~/features/memory/MemoryList";
import { Revisions } from "~/features/revisions/Revisions";
import { NeedsHome, ProfileSelect, useHasHome } from "./home";
import { Screen } from "./Page";

const Graph = lazy(async () => ({ default: (await import("~/features/knowledge/Graph")).Graph }));
const TABS = ["files", "knowledge", "graph", "revisions"] as const;

export function MemoryPage(): ReactNode {
  const [{ t }, navigate, [naming, setNaming], hasHome] = [
    useTranslation(),
    useNavigate(),
    useState(false),
    useHasHome(),
  ];
  const { profile, path, line, tab: asked } = useSearch({ from: "/memory" });
  const tab = TABS.find((known) => known === asked) ?? "files";
  const go = (tab: string, path?: string, line?: number): void =>
    void navigate({ to: "/memory", search: { profile, tab, path, line } });
  // The editor is at a line.
  const editPage = (path: string): void => {
    setNaming(false);
    go("knowledge", path, 1);
  };
  const isOfPages = tab === "knowledge" || tab === "graph";
  const follow = (to: string): void =>
    to.startsWith(IN_MEMORY) ? go("files", to.slice(IN_MEMORY.length).split("#")[0]) : go("knowledge", to);
  const chat = (title: string, file: File): void => {
    putBack(NEW, { text: t("knowledge.prompt", { title }), files: [file] });
    void navigate({ to: "/chat/$sessionKey", params: { sessionKey: NEW }, search: { at: undefined } });
  };
  const back = !!path && (() => go(tab));
  const views = {
    files: (
      <NeedsHome>
        <Split
          list={<MemoryList profile={profile} current={path} onOpen={(path, line) => go(tab, path, line)} />}
          onBack={back}
        >
          {path ? (
            <MemoryFile
              key={path}
              {...{ profile, path, line }}
              history={<Revisions {...{ profile, path }} />}
              onLink={follow}
            />
          ) : (
            <EmptyState icon={BrainIcon} title={t("memory.choose")} description={t("memory.chooseDetail")} />
          )}
        </Split>
      </NeedsHome>
    ),
    knowledge: (
      <Split list={<PageList profile={profile} current={path} onOpen={follow} />} onBack={back}>
        {path && line ? (
          <PageEditor key={path} {...{ profile, path }} onOpen={follow} />
        ) : path ? (
          <PageView {...{ profile, path }} onOpen={follow} onEdit={() => editPage(path)} onChat={chat} />
        ) : (
          <EmptyState icon={BookOpen01Icon} title={t("knowledge.choose")} />
        )}
      </Split>
    ),
    graph: (
      <div className="flex min-h-0 flex-1 max-md:flex-col">
        <Suspense fallback={<Skeleton />}>
          <Graph profile={profile} current={path} onOpen={(path) => go(tab, path)} />
        </Suspense>
        {path && (
          <div className="flex min-h-0 flex-col border-line-subtle max-md:h-1/2 max-md:border-t md:w-96 md:border-l">
            <IconButton
              icon={Cancel01Icon}
              label={t("common.close")}
              className="-mb-3 self-end"
              onClick={() => go(tab)}
            />
            <PageView
              {...{ profile, path }}
              onOpen={(path) => go(tab, path)}
              onEdit={() => editPage(path)}
              onChat={chat}
            />
          </div>
        )}
      </div>
    ),
    revisions: (
      <NeedsHome>
        <div className="overflow-y-auto p-4">
          <Revisions profile={profile} />
        </div>
      </NeedsHome>
    ),
  };
  const create = (name: string): void => {
    setNaming(false);
    go("files", `memories/${name.trim().replace(/\.md$/i, "")}.md`);
  };
  return (
    <Screen
      title={t("screens.memory")}
      actions={
        <>
          <ProfileSelect />
          {(hasHome || isOfPages) && (
            <Button look="primary" icon={Add01Icon} onClick={() => setNaming(true)}>
              {t(isOfPages ? "knowledge.new" : "files.newFile")}
            </Button>
          )}
        </>
      }
    >
      <div className="flex border-line-subtle border-b p-2">
        <Choices
          label={t("editor.view")}
          choices={TABS.map((id) => [id, t(`memory.tabs.${id}`)] as const)}
          value={tab}
          onChange={go}
        />
      </div>
      {views[tab]}
      {naming && isOfPages && <NewPageDialog profile={profile} onMade={editPage} onClose={() => setNaming(false)} />}
      {naming && !isOfPages && (
        <FormDialog
          label={t("files.newFile")}
          action={t("editor.edit")}
          onSubmit={(field) => create(field("name"))}
          onClose={() => setNaming(false)}
        >
          <Labelled label={t("memory.name")}>
            <TextField name="name" required />
          </Labelled>
        </FormDialog>
      )}
    </Screen>
  );
}

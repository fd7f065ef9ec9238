import { Add01Icon, BookOpen01Icon, BrainIcon, Cancel01Icon } from "@hugeicons/core-free-icons";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { useTranslation } from "react-i18next";
import { FullHeightPage } from "~/app/shell/Page";
import { Button, IconButton } from "~/components/ui/Button";
import { FormDialog } from "~/components/ui/Dialog";
import { EmptyState } from "~/components/ui/EmptyState";
import { Labelled, TextField } from "~/components/ui/Fields";
import { Skeleton } from "~/components/ui/QueryState";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { SplitView } from "~/components/ui/SplitView";
import { returnToComposer } from "~/features/chat/drafts";
import { NEW_SESSION } from "~/features/chat/queries";
import { NewPageDialog } from "~/features/knowledge/NewPageDialog";
import { PageEditor } from "~/features/knowledge/PageEditor";
import { PageList } from "~/features/knowledge/PageList";
import { PageView } from "~/features/knowledge/PageView";
import { MEMORY_PREFIX } from "~/features/knowledge/queries";
import { MemoryFile } from "~/features/memory/MemoryFile";
import { MemoryList } from "~/features/memory/MemoryList";
import { Revisions } from "~/features/revisions/Revisions";
import { ProfileSelect } from "./ProfileSelect";
import { RequireHome, useHasHome } from "./RequireHome";

const Graph = lazy(async () => ({ default: (await import("~/features/knowledge/Graph")).Graph }));
const TABS = ["files", "knowledge", "graph", "revisions"] as const;

export function MemoryPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const [isCreating, setCreating] = useState(false);
  const hasHome = useHasHome();
  const { profile, path, line, tab: requestedTab } = useSearch({ from: "/memory" });
  const tab = TABS.find((known) => known === requestedTab) ?? "files";
  const openTab = (tab: string, path?: string, line?: number): void =>
    void navigate({ to: "/memory", search: { profile, tab, path, line } });

  // A `line` in the URL opens the editor instead of the page view.
  const editPage = (path: string): void => {
    setCreating(false);
    openTab("knowledge", path, 1);
  };

  const isKnowledgeTab = tab === "knowledge" || tab === "graph";

  const openLink = (to: string): void => {
    if (to.startsWith(MEMORY_PREFIX)) openTab("files", to.slice(MEMORY_PREFIX.length).split("#")[0]);
    else openTab("knowledge", to);
  };

  const chat = (title: string, file: File): void => {
    returnToComposer(NEW_SESSION, { text: t("knowledge.prompt", { title }), files: [file] });
    void navigate({ to: "/chat/$sessionKey", params: { sessionKey: NEW_SESSION }, search: { at: undefined } });
  };

  const back = !!path && (() => openTab(tab));

  const knowledgePage = (): ReactNode => {
    if (!path) return <EmptyState icon={BookOpen01Icon} title={t("knowledge.choose")} />;
    if (line) return <PageEditor key={path} {...{ profile, path }} onOpen={openLink} />;
    return <PageView {...{ profile, path }} onOpen={openLink} onEdit={() => editPage(path)} onChat={chat} />;
  };

  const views = {
    files: (
      <RequireHome>
        <SplitView
          list={<MemoryList profile={profile} current={path} onOpen={(path, line) => openTab(tab, path, line)} />}
          onBack={back}
        >
          {path ? (
            <MemoryFile
              key={path}
              {...{ profile, path, line }}
              history={<Revisions {...{ profile, path }} />}
              onLink={openLink}
            />
          ) : (
            <EmptyState icon={BrainIcon} title={t("memory.choose")} description={t("memory.chooseDetail")} />
          )}
        </SplitView>
      </RequireHome>
    ),
    knowledge: (
      <SplitView list={<PageList profile={profile} current={path} onOpen={openLink} />} onBack={back}>
        {knowledgePage()}
      </SplitView>
    ),
    graph: (
      <div className="flex min-h-0 flex-1 max-md:flex-col">
        <Suspense fallback={<Skeleton />}>
          <Graph profile={profile} current={path} onOpen={(path) => openTab(tab, path)} />
        </Suspense>
        {path && (
          <div className="flex min-h-0 flex-col border-line-subtle max-md:h-1/2 max-md:border-t md:w-96 md:border-l">
            <IconButton
              icon={Cancel01Icon}
              label={t("common.close")}
              className="-mb-3 self-end"
              onClick={() => openTab(tab)}
            />
            <PageView
              {...{ profile, path }}
              onOpen={(path) => openTab(tab, path)}
              onEdit={() => editPage(path)}
              onChat={chat}
            />
          </div>
        )}
      </div>
    ),
    revisions: (
      <RequireHome>
        <div className="overflow-y-auto p-4">
          <Revisions profile={profile} />
        </div>
      </RequireHome>
    ),
  };

  const create = (name: string): void => {
    setCreating(false);
    openTab("files", `memories/${name.trim().replace(/\.md$/i, "")}.md`);
  };

  return (
    <FullHeightPage
      title={t("screens.memory")}
      actions={
        <>
          <ProfileSelect />
          {(hasHome || isKnowledgeTab) && (
            <Button variant="primary" icon={Add01Icon} onClick={() => setCreating(true)}>
              {t(isKnowledgeTab ? "knowledge.new" : "files.newFile")}
            </Button>
          )}
        </>
      }
    >
      <div className="flex border-line-subtle border-b p-2">
        <SegmentedControl
          label={t("editor.view")}
          choices={TABS.map((id) => [id, t(`memory.tabs.${id}`)] as const)}
          value={tab}
          onChange={openTab}
        />
      </div>
      {views[tab]}
      {isCreating && isKnowledgeTab && (
        <NewPageDialog profile={profile} onCreated={editPage} onClose={() => setCreating(false)} />
      )}
      {isCreating && !isKnowledgeTab && (
        <FormDialog
          label={t("files.newFile")}
          action={t("editor.edit")}
          onSubmit={(field) => create(field("name"))}
          onClose={() => setCreating(false)}
        >
          <Labelled label={t("memory.name")}>
            <TextField name="name" required />
          </Labelled>
        </FormDialog>
      )}
    </FullHeightPage>
  );
}

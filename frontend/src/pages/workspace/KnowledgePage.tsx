import { Add01Icon, BookOpen01Icon, Cancel01Icon } from "@hugeicons/core-free-icons";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { FullHeightPage } from "~/app/shell/Page";
import { Button, IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { Skeleton } from "~/components/ui/QueryState";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { SplitView } from "~/components/ui/SplitView";
import { returnToComposer } from "~/features/chat/drafts";
import { NEW_SESSION } from "~/features/chat/queries";
import { NewPageDialog } from "~/features/knowledge/NewPageDialog";
import { PageEditor } from "~/features/knowledge/PageEditor";
import { PageList } from "~/features/knowledge/PageList";
import { PageView } from "~/features/knowledge/PageView";
import { useOpenWikilink } from "~/features/knowledge/useOpenWikilink";
import { ProfileSelect } from "~/pages/hermes/ProfileSelect";

const Graph = lazy(async () => ({ default: (await import("~/features/knowledge/Graph")).Graph }));
const VIEWS = ["pages", "graph"] as const;

export function KnowledgePage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const [isCreating, setCreating] = useState(false);
  const { profile, path, line, tab: requestedTab } = useSearch({ from: "/knowledge" });
  const tab = requestedTab === "graph" ? "graph" : "pages";
  const openTab = (tab: string, path?: string, line?: number): void =>
    void navigate({ to: "/knowledge", search: { profile, tab: tab === "graph" ? tab : undefined, path, line } });
  const openLink = useOpenWikilink(profile);
  useRequestedActions({ [t("knowledge.new")]: () => setCreating(true) });

  // A `line` in the URL opens the editor instead of the page view.
  const editPage = (path: string): void => {
    setCreating(false);
    openTab("pages", path, 1);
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
    pages: (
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
  };

  const actions = (
    <>
      <ProfileSelect />
      <Button variant="primary" icon={Add01Icon} onClick={() => setCreating(true)}>
        {t("knowledge.new")}
      </Button>
    </>
  );

  return (
    <FullHeightPage actions={actions}>
      <div className="flex border-line-subtle border-b p-2">
        <SegmentedControl
          label={t("editor.view")}
          choices={VIEWS.map((id) => [id, t(`knowledge.views.${id}`)] as const)}
          value={tab}
          onChange={openTab}
        />
      </div>
      {views[tab]}
      {isCreating && <NewPageDialog profile={profile} onCreated={editPage} onClose={() => setCreating(false)} />}
    </FullHeightPage>
  );
}

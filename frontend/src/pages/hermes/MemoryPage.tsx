import { Add01Icon, BrainIcon } from "@hugeicons/core-free-icons";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { FullHeightPage } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { FormDialog } from "~/components/ui/Dialog";
import { EmptyState } from "~/components/ui/EmptyState";
import { Labelled, TextField } from "~/components/ui/Fields";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { SplitView } from "~/components/ui/SplitView";
import { useOpenWikilink } from "~/features/knowledge/useOpenWikilink";
import { MemoryFile } from "~/features/memory/MemoryFile";
import { MemoryList } from "~/features/memory/MemoryList";
import { OwnMemory } from "~/features/memory/OwnMemory";
import { Revisions } from "~/features/revisions/Revisions";
import { usePerson } from "~/lib/people";
import { ProfileSelect } from "./ProfileSelect";
import { RequireHome, useHasHome } from "./RequireHome";

const TABS = ["files", "revisions", "own"] as const;

function HomeMemory(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const [isCreating, setCreating] = useState(false);
  const hasHome = useHasHome();
  const { profile, path, line, tab: requestedTab } = useSearch({ from: "/memory" });
  // The first owner's own memory is the home's.
  const isFirstOwner = usePerson().id === "owner";
  const tabs = TABS.filter((id) => id !== "own" || !isFirstOwner);
  const tab = tabs.find((known) => known === requestedTab) ?? "files";
  const openTab = (tab: string, path?: string, line?: number): void =>
    void navigate({ to: "/memory", search: { profile, tab, path, line } });
  const openLink = useOpenWikilink(profile);
  const back = !!path && (() => openTab(tab));

  const views = {
    own: (
      <RequireHome>
        <OwnMemory />
      </RequireHome>
    ),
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
      actions={
        <>
          <ProfileSelect />
          {hasHome && (
            <Button variant="primary" icon={Add01Icon} onClick={() => setCreating(true)}>
              {t("files.newFile")}
            </Button>
          )}
        </>
      }
    >
      <div className="flex border-line-subtle border-b p-2">
        <SegmentedControl
          label={t("editor.view")}
          choices={tabs.map((id) => [id, t(id === "own" ? "ownMemory.title" : `memory.tabs.${id}`)] as const)}
          value={tab}
          onChange={openTab}
        />
      </div>
      {views[tab]}
      {isCreating && (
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

export function MemoryPage(): ReactNode {
  if (usePerson().isAdmin) return <HomeMemory />;
  return (
    <FullHeightPage>
      <RequireHome>
        <OwnMemory />
      </RequireHome>
    </FullHeightPage>
  );
}

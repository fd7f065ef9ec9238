import { Add01Icon, ArrowLeft01Icon } from "@hugeicons/core-free-icons";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { FullHeightPage, Page } from "~/app/shell/Page";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { Button, IconButton } from "~/components/ui/Button";
import { showToast } from "~/components/ui/Toasts";
import { MemoryFile } from "~/features/memory/MemoryFile";
import { Revisions } from "~/features/revisions/Revisions";
import { InstallDialog, type SkillSource } from "~/features/skills/InstallDialog";
import type { Skill } from "~/features/skills/queries";
import { SkillBrowser } from "~/features/skills/SkillBrowser";
import { SkillDetail } from "~/features/skills/SkillDetail";
import { SOURCE_DRAFT, SourceDialog } from "~/features/skills/SourceDialog";
import type { Schemas } from "~/lib/api/client";
import { dropDraft } from "~/lib/drafts";
import { ProfileSelect } from "./ProfileSelect";
import { RequireHome, useHasHome } from "./RequireHome";

export function SkillsPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { profile, skill } = useSearch({ from: "/skills" });
  const hasHome = useHasHome();
  const [adding, setAdding] = useState(false);
  const [skillToInstall, setSkillToInstall] = useState<SkillSource>();
  useRequestedActions({ [t("skills.add")]: () => setAdding(true) });
  const show = (skill?: string): void => void navigate({ to: "/skills", search: { profile, skill } });
  if (skill) {
    const toPage = (path: string): void => void navigate({ to: "/knowledge", search: { profile, path } });
    return (
      <FullHeightPage
        leading={<IconButton icon={ArrowLeft01Icon} label={t("skills.backToAll")} onClick={() => show()} />}
      >
        <SkillDetail
          profile={profile}
          id={skill}
          onRemoved={() => show()}
          editor={(path) => (
            <MemoryFile
              key={path}
              {...{ profile, path }}
              history={<Revisions {...{ profile, path }} />}
              onLink={toPage}
            />
          )}
        />
      </FullHeightPage>
    );
  }

  const open = ({ id, source, githubUrl }: Skill): void => {
    if (source) setSkillToInstall({ skillId: id, source, githubUrl });
    else show(id);
  };

  const onInstalled = (installed: Schemas["SkillInstalled"]): void => {
    if (adding) dropDraft(SOURCE_DRAFT);
    setSkillToInstall(undefined);
    setAdding(false);
    showToast({ title: t("skills.installed", { name: installed.id }) }, 3000);
  };

  return (
    <Page
      wide
      actions={
        <>
          <ProfileSelect />
          {hasHome && (
            <AdminsOnly>
              <Button variant="primary" icon={Add01Icon} onClick={() => setAdding(true)}>
                {t("skills.add")}
              </Button>
            </AdminsOnly>
          )}
        </>
      }
    >
      <RequireHome>
        <SkillBrowser profile={profile} onOpen={open} />
      </RequireHome>
      {adding && (
        <SourceDialog
          onChosen={setSkillToInstall}
          onClose={() => {
            if (!skillToInstall) setAdding(false);
          }}
        />
      )}
      {skillToInstall && (
        <InstallDialog
          {...{ profile, skillSource: skillToInstall, onInstalled }}
          onClose={() => setSkillToInstall(undefined)}
        />
      )}
    </Page>
  );
}

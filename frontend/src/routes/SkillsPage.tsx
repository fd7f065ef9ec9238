import { Add01Icon, ArrowLeft01Icon } from "@hugeicons/core-free-icons";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/Button";
import { report } from "~/components/Toasts";
import { MemoryFile } from "~/features/memory/MemoryFile";
import { Revisions } from "~/features/revisions/Revisions";
import { InstallDialog, SOURCE_DRAFT, SourceDialog, type Wanted } from "~/features/skills/InstallDialog";
import type { Skill } from "~/features/skills/queries";
import { SkillBrowser } from "~/features/skills/SkillBrowser";
import { SkillDetail } from "~/features/skills/SkillDetail";
import type { Schemas } from "~/lib/api";
import { dropDraft } from "~/lib/drafts";
import { NeedsHome, ProfileSelect, useHasHome } from "./home";
import { Page, Screen } from "./Page";

export function SkillsPage(): ReactNode {
  const [{ t }, navigate, { profile, skill }, hasHome] = [
    useTranslation(),
    useNavigate(),
    useSearch({ from: "/skills" }),
    useHasHome(),
  ];
  const [[adding, setAdding], [wanted, setWanted]] = [useState(false), useState<Wanted>()];
  const show = (skill?: string): void => void navigate({ to: "/skills", search: { profile, skill } });
  if (skill) {
    const toPage = (path: string): void =>
      void navigate({ to: "/memory", search: { profile, tab: "knowledge", path } });
    return (
      <Screen
        title={t("screens.skills")}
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
      </Screen>
    );
  }
  const open = ({ id, source, githubUrl }: Skill): void =>
    source ? setWanted({ skillId: id, source, githubUrl }) : show(id);
  const onInstalled = (installed: Schemas["SkillInstalled"]): void => {
    if (adding) dropDraft(SOURCE_DRAFT);
    setWanted(undefined);
    setAdding(false);
    report({ title: t("skills.installed", { name: installed.id }) }, 3000);
  };
  return (
    <Page
      wide
      title={t("screens.skills")}
      actions={
        <>
          <ProfileSelect />
          {hasHome && (
            <Button look="primary" icon={Add01Icon} onClick={() => setAdding(true)}>
              {t("skills.add")}
            </Button>
          )}
        </>
      }
    >
      <NeedsHome>
        <SkillBrowser profile={profile} onOpen={open} />
      </NeedsHome>
      {adding && <SourceDialog onChosen={setWanted} onClose={() => wanted || setAdding(false)} />}
      {wanted && <InstallDialog {...{ profile, wanted, onInstalled }} onClose={() => setWanted(undefined)} />}
    </Page>
  );
}

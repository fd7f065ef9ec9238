import { Add01Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { PatternDialog, Patterns } from "~/features/memory/Patterns";
import { sessionsQuery, titleOf } from "~/features/sessions/queries";
import { NeedsHome, ProfileSelect, useHasHome, useProfile } from "./home";
import { Page } from "./Page";

export function PatternsPage(): ReactNode {
  const [{ t }, profile, [adding, setAdding], all = []] = [
    useTranslation(),
    useProfile(),
    useState(false),
    useInfiniteQuery(sessionsQuery()).data,
  ];
  const sessions = all
    .filter((session) => session.profile === (profile ?? null))
    .map((session) => ({ ...session, title: titleOf(session) }));
  const add = useHasHome() && (
    <Button look="primary" icon={Add01Icon} onClick={() => setAdding(true)}>
      {t("patterns.add")}
    </Button>
  );
  return (
    <Page
      title={t("screens.patterns")}
      actions={
        <>
          <ProfileSelect />
          {add}
        </>
      }
    >
      <NeedsHome>
        <Patterns {...{ profile, sessions, add }} />
      </NeedsHome>
      {adding && <PatternDialog profile={profile} onClose={() => setAdding(false)} />}
    </Page>
  );
}

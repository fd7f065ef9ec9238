import { Add01Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { Page } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { PatternDialog } from "~/features/memory/PatternDialog";
import { Patterns } from "~/features/memory/Patterns";
import { sessionsQuery, titleOf } from "~/features/sessions/queries";
import { ProfileSelect } from "./ProfileSelect";
import { useProfile } from "./profileParam";
import { RequireHome, useHasHome } from "./RequireHome";

export function PatternsPage(): ReactNode {
  const { t } = useTranslation();
  const profile = useProfile();
  const [adding, setAdding] = useState(false);
  useRequestedActions({ [t("patterns.new")]: () => setAdding(true) });
  const all = useInfiniteQuery(sessionsQuery()).data ?? [];

  const sessions = all
    .filter((session) => session.profile === (profile ?? null))
    .map((session) => ({ ...session, title: titleOf(session) }));

  const add = useHasHome() && (
    <Button variant="primary" icon={Add01Icon} onClick={() => setAdding(true)}>
      {t("patterns.add")}
    </Button>
  );

  return (
    <Page
      actions={
        <>
          <ProfileSelect />
          {add}
        </>
      }
    >
      <RequireHome>
        <Patterns {...{ profile, sessions, add }} />
      </RequireHome>
      {adding && <PatternDialog profile={profile} onClose={() => setAdding(false)} />}
    </Page>
  );
}

import { Add01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { Page } from "~/app/shell/Page";
import { RestartNotice } from "~/components/domain/Restart";
import { Button } from "~/components/ui/Button";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { backendsQuery, DEFAULT_BACKEND } from "~/features/backends/queries";
import { NEW_SESSION } from "~/features/chat/queries";
import { configQuery, patchAt, updateConfig, valueAt } from "~/features/hermes-config/queries";
import { ProfileCard } from "~/features/profiles/ProfileCard";
import { ProfileDialog } from "~/features/profiles/ProfileDialog";
import { DEFAULT_PROFILE, profilesQuery } from "~/features/profiles/queries";
import { RequireHome, useHasHome } from "./RequireHome";

const MULTIPLEX = ["gateway", "multiplex_profiles"];

/** Offers to make the gateway serve the other profiles too. */
function UnservedProfilesNotice(): ReactNode {
  const { t } = useTranslation();
  const config = useQuery(configQuery()).data?.config;
  const serve = useMutation({ mutationFn: () => updateConfig(undefined, { config: patchAt(MULTIPLEX, true) }) });
  if (valueAt(config, MULTIPLEX)) return <RestartNotice title={t("profiles.restart")} />;
  return (
    <Notice
      tone="info"
      title={t("profiles.unserved")}
      detail={serve.error?.message}
      actions={
        <Button disabled={serve.isPending} onClick={() => serve.mutate()}>
          {t("profiles.serve")}
        </Button>
      }
    />
  );
}

export function ProfilesPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const [adding, setAdding] = useState(false);
  useRequestedActions({ [t("profiles.new")]: () => setAdding(true) });
  const backends = useQuery(backendsQuery).data ?? [];
  const query = useQuery({ ...profilesQuery, enabled: useHasHome() });

  const chat = (name: string): false | (() => void) => {
    const backend = name === DEFAULT_PROFILE ? DEFAULT_BACKEND : `${DEFAULT_BACKEND}@${name}`;
    return (
      backends.some(({ id, selectable }) => id === backend && selectable) &&
      (() => navigate({ to: "/chat/$sessionKey", params: { sessionKey: NEW_SESSION }, search: { backend } }))
    );
  };

  const isUnserved =
    backends[0]?.approvalPolicy && backends.some(({ id, reason }) => id.includes("@") && reason === "rejected");

  return (
    <Page
      wide
      actions={
        query.data && (
          <Button variant="primary" icon={Add01Icon} onClick={() => setAdding(true)}>
            {t("profiles.new")}
          </Button>
        )
      }
    >
      <RequireHome>
        <p className="text-muted">{t("profiles.about")}</p>
        {isUnserved && <UnservedProfilesNotice />}
        <QueryState query={query}>
          {({ profiles }) => (
            <div className="grid grid-cols-1 items-start gap-3 md:grid-cols-2 xl:grid-cols-3">
              {profiles.map((card) => (
                <ProfileCard key={card.name} card={card} onChat={chat(card.name)} />
              ))}
              {adding && <ProfileDialog others={profiles.map(({ name }) => name)} onClose={() => setAdding(false)} />}
            </div>
          )}
        </QueryState>
      </RequireHome>
    </Page>
  );
}

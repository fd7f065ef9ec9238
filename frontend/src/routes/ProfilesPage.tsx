import { Add01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Loaded } from "~/components/Loaded";
import { Notice } from "~/components/Notice";
import { RestartNotice } from "~/components/Restart";
import { NEW } from "~/features/chat/queries";
import { backendsQuery, DEFAULT_BACKEND } from "~/features/connection/queries";
import { configQuery, configure, patchAt, valueAt } from "~/features/hermes/queries";
import { ProfileCard } from "~/features/profiles/ProfileCard";
import { ProfileDialog } from "~/features/profiles/ProfileDialog";
import { DEFAULT_PROFILE, profilesQuery } from "~/features/profiles/queries";
import { NeedsHome, useHasHome } from "./home";
import { Page } from "./Page";

const MULTIPLEX = ["gateway", "multiplex_profiles"];

/** How to make the gateway serve the other profiles too. */
function Unserved(): ReactNode {
  const [{ t }, config] = [useTranslation(), useQuery(configQuery()).data?.config];
  const serve = useMutation({ mutationFn: () => configure(undefined, { config: patchAt(MULTIPLEX, true) }) });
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
  const [{ t }, navigate, [adding, setAdding], backends = []] = [
    useTranslation(),
    useNavigate(),
    useState(false),
    useQuery(backendsQuery).data,
  ];
  const query = useQuery({ ...profilesQuery, enabled: useHasHome() });
  const chat = (name: string): false | (() => void) => {
    const backend = name === DEFAULT_PROFILE ? DEFAULT_BACKEND : `${DEFAULT_BACKEND}@${name}`;
    return (
      backends.some(({ id, selectable }) => id === backend && selectable) &&
      (() => navigate({ to: "/chat/$sessionKey", params: { sessionKey: NEW }, search: { backend } }))
    );
  };
  const isUnserved =
    backends[0]?.approvalPolicy && backends.some(({ id, reason }) => id.includes("@") && reason === "rejected");
  return (
    <Page
      wide
      title={t("screens.profiles")}
      actions={
        query.data && (
          <Button look="primary" icon={Add01Icon} onClick={() => setAdding(true)}>
            {t("profiles.new")}
          </Button>
        )
      }
    >
      <NeedsHome>
        <p className="text-muted">{t("profiles.about")}</p>
        {isUnserved && <Unserved />}
        <Loaded query={query}>
          {({ profiles }) => (
            <div className="grid grid-cols-1 items-start gap-3 md:grid-cols-2 xl:grid-cols-3">
              {profiles.map((card) => (
                <ProfileCard key={card.name} card={card} onChat={chat(card.name)} />
              ))}
              {adding && <ProfileDialog others={profiles.map(({ name }) => name)} onClose={() => setAdding(false)} />}
            </div>
          )}
        </Loaded>
      </NeedsHome>
    </Page>
  );
}

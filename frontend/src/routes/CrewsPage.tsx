import { Add01Icon, UserGroupIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { EmptyState } from "~/components/EmptyState";
import { Loaded } from "~/components/Loaded";
import { CrewCard } from "~/features/crews/CrewCard";
import { CrewDialog } from "~/features/crews/CrewDialog";
import { Gallery } from "~/features/crews/Gallery";
import { type Crew, crewsQuery, type Template } from "~/features/crews/queries";
import { useAt } from "~/lib/moment";
import { NoBackend } from "./needs";
import { Page } from "./Page";
import { useRoster } from "./useRoster";

const PAGE = 60;

export function CrewsPage(): ReactNode {
  const [{ t }, at, navigate, roster] = [useTranslation(), useAt(), useNavigate(), useRoster()];
  const [[making, setMaking], [shown, setShown]] = [useState<{ template?: Template }>(), useState(PAGE)];
  const choose = (template: Template): void =>
    template.templateType === "conductor"
      ? void navigate({ to: "/conductor", search: { template: template.id } })
      : setMaking({ template });
  const list = (crews: Crew[]): ReactNode => {
    if (crews.length === 0)
      return <EmptyState icon={UserGroupIcon} title={t("crews.empty")} description={t("crews.emptyDetail")} />;
    const members = crews.flatMap((crew) => crew.members);
    const running = members.filter(({ status, waitingFor }) => status === "running" && !waitingFor).length;
    return (
      <>
        <p className="text-muted tabular-nums">
          {t("crews.counts", { crews: crews.length, agents: members.length, running })}
        </p>
        <div className="grid grid-cols-1 gap-3 md:grid-cols-2 xl:grid-cols-3">
          {crews.slice(0, shown).map((crew) => (
            <CrewCard key={crew.id} crew={crew} />
          ))}
        </div>
        {crews.length > shown && (
          <Button className="justify-self-start" onClick={() => setShown(shown + PAGE)}>
            {t("common.more")}
          </Button>
        )}
      </>
    );
  };
  const add = at === undefined && (
    <Button look="primary" icon={Add01Icon} onClick={() => setMaking({})}>
      {t("crews.new")}
    </Button>
  );
  return (
    <Page wide title={t("screens.crews")} actions={add}>
      <NoBackend />
      <Loaded query={useQuery(crewsQuery(at))}>{list}</Loaded>
      {at === undefined && <Gallery onChoose={choose} />}
      {making && (
        <CrewDialog
          {...making}
          {...roster}
          onSaved={({ id }) => navigate({ to: "/crews/$crewId", params: { crewId: id } })}
          onClose={() => setMaking(undefined)}
        />
      )}
    </Page>
  );
}

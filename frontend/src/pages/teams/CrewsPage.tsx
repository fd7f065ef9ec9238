import { Add01Icon, UserGroupIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { NoBackendNotice } from "~/app/requirements";
import { Page } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { CrewCard } from "~/features/crews/CrewCard";
import { CrewDialog } from "~/features/crews/CrewDialog";
import { type Crew, crewsQuery, type Template } from "~/features/crews/queries";
import { TemplateGallery } from "~/features/crews/TemplateGallery";
import { useAsOf } from "~/lib/asOf";
import { useIsReadOnly } from "~/lib/rights";
import { useRoster } from "./useRoster";

const PAGE_SIZE = 60;

export function CrewsPage(): ReactNode {
  const { t } = useTranslation();
  const at = useAsOf();
  const readOnly = useIsReadOnly();
  const navigate = useNavigate();
  const roster = useRoster();
  const [creating, setCreating] = useState<{ template?: Template }>();
  useRequestedActions({ [t("crews.new")]: () => setCreating({}) });
  const [shown, setShown] = useState(PAGE_SIZE);

  const choose = (template: Template): void => {
    if (template.templateType === "conductor") void navigate({ to: "/conductor", search: { template: template.id } });
    else setCreating({ template });
  };

  const list = (crews: Crew[]): ReactNode => {
    if (crews.length === 0) {
      return (
        <EmptyState
          icon={UserGroupIcon}
          title={t("crews.empty")}
          description={readOnly ? undefined : t("crews.emptyDetail")}
        />
      );
    }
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
          <Button className="justify-self-start" onClick={() => setShown(shown + PAGE_SIZE)}>
            {t("common.more")}
          </Button>
        )}
      </>
    );
  };

  const add = !readOnly && (
    <Button variant="primary" icon={Add01Icon} onClick={() => setCreating({})}>
      {t("crews.new")}
    </Button>
  );

  return (
    <Page wide actions={add}>
      <NoBackendNotice />
      <QueryState query={useQuery(crewsQuery(at))}>{list}</QueryState>
      {!readOnly && <TemplateGallery onChoose={choose} />}
      {creating && (
        <CrewDialog
          {...creating}
          {...roster}
          onSaved={({ id }) => navigate({ to: "/crews/$crewId", params: { crewId: id } })}
          onClose={() => setCreating(undefined)}
        />
      )}
    </Page>
  );
}

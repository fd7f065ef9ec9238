import { Shield01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import type { AsOf } from "~/lib/asOf";
import { formatTimeOrDate } from "~/lib/format";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { folderName, grantsQuery } from "./queries";

interface Props {
  projectId?: string;
  at?: AsOf;
  renderSession: (key: string) => ReactNode;
}

function Grant({ grant, projectId, at, renderSession }: Props & { grant: Schemas["Grant"] }): ReactNode {
  const { t } = useTranslation();

  const revoke = useMutation({
    mutationFn: () => call(api.DELETE("/api/grants/{id}", { params: { path: { id: grant.id } } })),
    onSuccess: () => refresh(grantsQuery(projectId).queryKey),
    onError: (error) => reportFailure(t("errors.revoke"), error),
  });

  const description = (
    <>
      {grant.sessionKey ? renderSession(grant.sessionKey) : t("grants.everywhere")} · {formatTimeOrDate(grant.givenAt)}
      <p>
        {grant.inForce
          ? t(grant.reach === "call" ? "grants.call" : "grants.pattern", {
              folder: folderName(grant.folder ?? "."),
              backend: grant.backend ?? "",
            })
          : t(grant.reach === "kinds" ? "grants.tooWide" : "grants.erased")}
      </p>
    </>
  );

  return (
    <SettingsRow label={revealHiddenChars(grant.patterns.join(", "))} description={description}>
      {!grant.inForce && <StatusBadge tone="warning">{t("grants.lapsed")}</StatusBadge>}
      {at === undefined && (
        <AdminsOnly>
          <Button disabled={revoke.isPending} onClick={() => revoke.mutate()}>
            {t(grant.inForce ? "grants.revoke" : "common.remove")}
          </Button>
        </AdminsOnly>
      )}
    </SettingsRow>
  );
}

export function GrantSettings(props: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <section>
      <SectionHeader title={t("grants.title")} subtitle={t(props.projectId ? "projects.grantsLead" : "grants.lead")} />
      <Card padding="none">
        <QueryState query={useQuery(grantsQuery(props.projectId, props.at))}>
          {(grants) =>
            grants.length === 0 ? (
              <EmptyState icon={Shield01Icon} title={t("grants.empty")} description={t("grants.emptyDetail")} />
            ) : (
              grants.map((grant) => <Grant key={grant.id} grant={grant} {...props} />)
            )
          }
        </QueryState>
      </Card>
    </section>
  );
}

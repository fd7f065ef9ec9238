import { Shield01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Card } from "~/components/Card";
import { EmptyState } from "~/components/EmptyState";
import { Loaded } from "~/components/Loaded";
import { SectionHeader } from "~/components/SectionHeader";
import { SettingsRow } from "~/components/SettingsRow";
import { StatusBadge } from "~/components/StatusBadge";
import { reportFailure } from "~/components/Toasts";
import { api, call, type Schemas } from "~/lib/api";
import { exact } from "~/lib/exact";
import { formatWhen } from "~/lib/format";
import { refresh } from "~/lib/queries";
import { folderName, grantsQuery } from "./queries";

interface Props {
  renderSession: (key: string) => ReactNode;
}

function Grant({ grant, renderSession }: Props & { grant: Schemas["Grant"] }): ReactNode {
  const { t } = useTranslation();
  const revoke = useMutation({
    mutationFn: () => call(api.DELETE("/api/grants/{id}", { params: { path: { id: grant.id } } })),
    onSuccess: () => refresh(grantsQuery.queryKey),
    onError: (error) => reportFailure(t("errors.revoke"), error),
  });
  const description = (
    <>
      {grant.sessionKey ? renderSession(grant.sessionKey) : t("grants.everywhere")} · {formatWhen(grant.givenAt)}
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
    <SettingsRow label={exact(grant.patterns.join(", "))} description={description}>
      {!grant.inForce && <StatusBadge tone="warning">{t("grants.lapsed")}</StatusBadge>}
      <Button disabled={revoke.isPending} onClick={() => revoke.mutate()}>
        {t(grant.inForce ? "grants.revoke" : "common.remove")}
      </Button>
    </SettingsRow>
  );
}

export function GrantSettings({ renderSession }: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <section>
      <SectionHeader title={t("grants.title")} subtitle={t("grants.lead")} />
      <Card padding="none">
        <Loaded query={useQuery(grantsQuery)}>
          {(grants) =>
            grants.length === 0 ? (
              <EmptyState icon={Shield01Icon} title={t("grants.empty")} description={t("grants.emptyDetail")} />
            ) : (
              grants.map((grant) => <Grant key={grant.id} grant={grant} renderSession={renderSession} />)
            )
          }
        </Loaded>
      </Card>
    </section>
  );
}

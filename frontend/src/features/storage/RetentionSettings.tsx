import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import type { Schemas } from "~/lib/api/client";
import { formatDateTime, formatDays } from "~/lib/format";
import { AGES, describeExpired } from "./expired";
import { retentionQuery } from "./queries";
import { RetentionDialog } from "./RetentionDialog";

function Policy({ settings }: { settings: Schemas["RetentionSettings"] }): ReactNode {
  const { t } = useTranslation();
  const [isEditing, setEditing] = useState(false);
  const { policy, lastPass } = settings;

  return (
    <div className="grid grid-cols-1 gap-3">
      <Card padding="none">
        {AGES.map((age) => (
          <SettingsRow key={age} label={t(`retention.kinds.${age}`)} description={t(`retention.details.${age}`)}>
            <span className="whitespace-nowrap">{policy[age] ? formatDays(policy[age]) : t("retention.forEver")}</span>
            <Button onClick={() => setEditing(true)}>{t("checkpoints.change")}</Button>
          </SettingsRow>
        ))}
      </Card>
      {AGES.some((age) => policy[age]) && (
        <p className="text-muted">
          {lastPass
            ? `${t("retention.lastPass", { when: formatDateTime(lastPass.at) })} · ${describeExpired(lastPass.erased)}`
            : t("retention.erasing")}
        </p>
      )}
      {isEditing && <RetentionDialog settings={settings} onClose={() => setEditing(false)} />}
    </div>
  );
}

export function RetentionSettings(): ReactNode {
  const { t } = useTranslation();
  return (
    <section>
      <SectionHeader title={t("retention.title")} subtitle={t("retention.lead")} />
      <QueryState query={useQuery(retentionQuery)}>{(settings) => <Policy settings={settings} />}</QueryState>
    </section>
  );
}

import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { CopyButton } from "~/components/ui/CopyButton";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatAge, formatDateTime, formatSize } from "~/lib/format";
import { useNow } from "~/lib/useNow";
import { BackupScheduleDialog } from "./BackupScheduleDialog";
import { backupsQuery } from "./queries";

function restoreCommand(path: string): string {
  return `hermes-studio restore --replace '${path.replaceAll("'", `'\\''`)}'`;
}

function BackupRow({ backup, folder }: { backup: Schemas["Backup"]; folder: string }): ReactNode {
  const { t } = useTranslation();
  const [isDeleting, setDeleting] = useState(false);
  const { name, reason, bytes, takenAt, expiresAt } = backup;
  const when = formatDateTime(takenAt);
  const facts = [
    t(`backups.reasons.${reason}`),
    formatSize(bytes),
    expiresAt && t("backups.expires", { when: formatDateTime(expiresAt) }),
  ];

  return (
    <SettingsRow label={when} description={facts.filter(Boolean).join(" · ")}>
      <CopyButton label={t("backups.copyCommand")} text={restoreCommand(`${folder}/${name}`)} />
      <Button variant="danger" onClick={() => setDeleting(true)}>
        {t("common.delete")}
      </Button>
      {isDeleting && (
        <ConfirmDialog
          label={t("backups.deleteAsk", { when })}
          action={t("common.delete")}
          effect={t("backups.deleteEffect")}
          run={() => call(api.DELETE("/api/backups/{name}", { params: { path: { name } } }))}
          onClose={() => setDeleting(false)}
        />
      )}
    </SettingsRow>
  );
}

function Backups({ list }: { list: Schemas["BackupList"] }): ReactNode {
  const { t } = useTranslation();
  const now = useNow(30_000);
  const [isScheduling, setScheduling] = useState(false);
  const take = useMutation({ mutationFn: () => call(api.POST("/api/backups")) });
  const { backups, folder, schedule, nextAt, isUnderWay } = list;
  const error = take.error?.message ?? list.error;

  return (
    <div className="grid grid-cols-1 gap-3">
      {error && <Notice tone="error" title={t("backups.failed")} detail={error} />}
      <Card padding="none">
        <SettingsRow label={t("backups.last")} description={t("backups.folder", { folder })}>
          <span className="mr-2 whitespace-nowrap font-medium">
            {backups[0] ? formatAge(backups[0].takenAt, now) : t("backups.never")}
          </span>
          <Button variant="primary" disabled={isUnderWay || take.isPending} onClick={() => take.mutate()}>
            {t(isUnderWay ? "backups.taking" : "backups.take")}
          </Button>
        </SettingsRow>
        <SettingsRow
          label={t("backups.schedule")}
          description={
            schedule && nextAt ? t("backups.kept", { keep: schedule.keep, when: formatDateTime(nextAt) }) : undefined
          }
        >
          <span>{t(`backups.every.${schedule?.every ?? "off"}`)}</span>
          <Button onClick={() => setScheduling(true)}>{t("checkpoints.change")}</Button>
        </SettingsRow>
      </Card>
      {backups.length > 0 && (
        <>
          <Card padding="none">
            <ShowMoreList items={backups}>
              {(backup) => <BackupRow key={backup.name} backup={backup} folder={folder} />}
            </ShowMoreList>
          </Card>
          <p className="text-muted">
            {t("backups.restore")} <code className="font-mono">hermes-studio restore --replace FILE</code>
          </p>
        </>
      )}
      {isScheduling && <BackupScheduleDialog list={list} onClose={() => setScheduling(false)} />}
    </div>
  );
}

export function BackupSettings(): ReactNode {
  const { t } = useTranslation();
  return (
    <section>
      <SectionHeader title={t("backups.title")} subtitle={t("backups.lead")} />
      <QueryState query={useQuery(backupsQuery)}>{(list) => <Backups list={list} />}</QueryState>
    </section>
  );
}

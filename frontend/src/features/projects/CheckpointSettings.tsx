import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextField } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { formatDateTime, formatSize } from "~/lib/format";
import { useProjects } from "~/lib/projects";
import { DropCheckpointsButton } from "./DropCheckpointsButton";
import { checkpointStorageQuery } from "./queries";

type Storage = Schemas["CheckpointStorage"];

const MEGABYTE = 1e6;

function LimitDialog({ storage, onClose }: { storage: Storage; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const bytesOf = (megabytes: string): number => Math.round(Number(megabytes) * MEGABYTE);
  const form = useForm({
    draft: "checkpoint-limit",
    saved: { megabytes: String(Math.round(storage.limitBytes / MEGABYTE)) },
    version: String(storage.limitBytes),
    save: ({ values, headers }) =>
      call(api.PATCH("/api/checkpoints", { headers, body: { limitBytes: bytesOf(values.megabytes) } })),
    onSaved: onClose,
    describe: () => ({ label: t("checkpoints.megabytes") }),
  });
  const { megabytes } = form.values;

  return (
    <FormDialog label={t("checkpoints.limit")} action={t("common.save")} form={form} onClose={onClose}>
      <Labelled label={t("checkpoints.megabytes")}>
        <TextField type="number" required min={1} max={1_000_000} {...form.bind("megabytes")} />
      </Labelled>
      {megabytes && bytesOf(megabytes) < storage.usedBytes && (
        <Notice tone="attention" title={t("checkpoints.belowUse")} detail={t("checkpoints.belowUseDetail")} />
      )}
    </FormDialog>
  );
}

function StorageRows({ storage }: { storage: Storage }): ReactNode {
  const { t } = useTranslation();
  const [isEditing, setEditing] = useState(false);
  const { usedBytes, limitBytes, changeBytes, copyBytes, oldestAt } = storage;
  const facts = [
    t("checkpoints.parts", { changes: formatSize(changeBytes), copies: formatSize(copyBytes) }),
    oldestAt && t("checkpoints.oldest", { when: formatDateTime(oldestAt) }),
  ];

  return (
    <>
      <SettingsRow label={t("checkpoints.used")} description={facts.filter(Boolean).join(" ")}>
        <span className="font-mono">{formatSize(usedBytes)}</span>
      </SettingsRow>
      <SettingsRow label={t("checkpoints.limit")} description={t("checkpoints.limitDetail")}>
        <span className="font-mono">{formatSize(limitBytes)}</span>
        <Button onClick={() => setEditing(true)}>{t("checkpoints.change")}</Button>
      </SettingsRow>
      {isEditing && <LimitDialog storage={storage} onClose={() => setEditing(false)} />}
    </>
  );
}

export function CheckpointSettings(): ReactNode {
  const { t } = useTranslation();
  const projects = useProjects();
  return (
    <>
      <section>
        <SectionHeader title={t("checkpoints.storage")} subtitle={t("checkpoints.lead")} />
        <Card padding="none">
          <QueryState query={useQuery(checkpointStorageQuery)}>
            {(storage) => <StorageRows storage={storage} />}
          </QueryState>
        </Card>
      </section>
      {projects.length > 0 && (
        <section>
          <SectionHeader title={t("checkpoints.ofProjects")} subtitle={t("checkpoints.dropEffect")} />
          <Card padding="none">
            {projects.map((project) => (
              <SettingsRow key={project.id} label={project.name} description={project.path}>
                <DropCheckpointsButton project={project} />
              </SettingsRow>
            ))}
          </Card>
        </section>
      )}
    </>
  );
}

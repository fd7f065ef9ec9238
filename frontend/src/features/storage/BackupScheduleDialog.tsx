import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, Select, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";

const INTERVALS = ["off", "hour", "day", "week"] as const;
const USUALLY_KEPT = 7;

interface Props {
  list: Schemas["BackupList"];
  onClose: () => void;
}

export function BackupScheduleDialog({ list: { schedule, version }, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const saved: { every: (typeof INTERVALS)[number]; keep: string } = {
    every: schedule?.every ?? "off",
    keep: String(schedule?.keep ?? USUALLY_KEPT),
  };
  const form = useForm({
    draft: "backup-schedule",
    saved,
    version,
    save: ({ values: { every, keep }, headers, version }) => {
      const body = { schedule: every === "off" ? null : { every, keep: Number(keep) }, version };
      return call(api.PUT("/api/backup-schedule", { headers, body }));
    },
    onSaved: onClose,
    describe: (field) =>
      field === "keep"
        ? { label: t("backups.keep") }
        : { label: t("backups.schedule"), text: t(`backups.every.${saved.every}`) },
  });

  return (
    <FormDialog label={t("backups.schedule")} action={t("common.save")} form={form} onClose={onClose}>
      <Labelled label={t("backups.title")}>
        <Select {...form.bind("every")}>
          {INTERVALS.map((every) => (
            <option key={every} value={every}>
              {t(`backups.every.${every}`)}
            </option>
          ))}
        </Select>
      </Labelled>
      {form.values.every !== "off" && (
        <Labelled label={t("backups.keep")}>
          <TextField type="number" required min={1} max={1000} {...form.bind("keep")} />
        </Labelled>
      )}
    </FormDialog>
  );
}

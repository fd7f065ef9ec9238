import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea } from "~/components/ui/Fields";
import { useForm } from "~/lib/form";
import type { Run } from "./queries";
import { type Rating, rate } from "./useRatings";

interface Props {
  run: Run;
  rating: Rating;
  onClose: () => void;
}

export function RatingNoteDialog({ run, rating: { thumb, note, at }, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const form = useForm({
    draft: `rating/${run.id}`,
    about: run.sessionKey,
    saved: { note: note ?? "" },
    version: String(at),
    save: ({ values, headers }) => rate(run, { thumb, note: values.note }, headers),
    onSaved: onClose,
    describe: () => ({ label: t("ratings.note") }),
  });

  return (
    <FormDialog label={t("ratings.note")} action={t("common.save")} form={form} onClose={onClose}>
      <Labelled label={t(`ratings.asks.${thumb}`)}>
        <TextArea {...form.bind("note")} rows={4} maxLength={4000} />
      </Labelled>
    </FormDialog>
  );
}

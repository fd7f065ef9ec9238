import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea } from "~/components/ui/Fields";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";

export const PATTERN_KINDS = ["correction", "pattern"] as const;

export function PatternDialog({ profile, onClose }: { profile?: string; onClose: () => void }): ReactNode {
  const form = useForm({
    draft: `pattern/${profile ?? ""}`,
    saved: { kind: "correction" as Schemas["PatternKind"], text: "" },
    save: ({ values: body, headers }) =>
      call(api.POST("/api/patterns", { params: { query: { profile } }, headers, body })),
    onSaved: onClose,
  });

  const { t } = useTranslation();
  const { kind } = form.values;

  return (
    <FormDialog label={t("patterns.new")} action={t("common.save")} form={form} onClose={onClose}>
      <SegmentedControl
        label={t("patterns.kind")}
        choices={PATTERN_KINDS.map((kind) => [kind, t(`patterns.one.${kind}`)] as const)}
        value={kind}
        onChange={(kind) => form.set({ kind })}
      />
      <p className="text-muted">{t(`patterns.about.${kind}`)}</p>
      <Labelled label={t("patterns.text")}>
        <TextArea rows={5} required {...form.bind("text")} />
      </Labelled>
    </FormDialog>
  );
}

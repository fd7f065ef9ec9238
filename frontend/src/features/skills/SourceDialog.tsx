import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea, TextField } from "~/components/ui/Fields";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { useDraftFields } from "~/lib/form";
import { asDataUrl } from "~/lib/images";
import type { SkillSource } from "./InstallDialog";

const SOURCES = ["githubUrl", "archive", "content"] as const;
/** The key of the source dialog's draft, which is kept until the skill is installed. */
export const SOURCE_DRAFT = "skill/new";

/** Asks where a skill comes from. It stays open beneath the preview, so that a mistake can be mended. */
export function SourceDialog({
  onChosen,
  onClose,
}: {
  onChosen: (skillSource: SkillSource) => void;
  onClose: () => void;
}): ReactNode {
  const { t } = useTranslation();
  const [file, setFile] = useState<File>();

  const form = useDraftFields(SOURCE_DRAFT, {
    source: "githubUrl" as (typeof SOURCES)[number],
    githubUrl: "",
    content: "---\nname: \ndescription: \n---\n\n",
  });

  const { source } = form.values;

  const submit = async (): Promise<void> =>
    onChosen({
      [source]: source === "archive" ? file && (await asDataUrl(file)).replace(/^.*,/, "") : form.values[source],
    });

  return (
    <FormDialog label={t("skills.add")} action={t("skills.look")} form={form} onSubmit={submit} onClose={onClose}>
      <SegmentedControl
        label={t("skills.from")}
        choices={SOURCES.map((id) => [id, t(`skills.sources.${id}`)] as const)}
        value={source}
        onChange={(source) => form.set({ source })}
      />
      <Labelled label={t(`skills.fields.${source}`)}>
        {source === "githubUrl" && (
          <TextField {...form.bind(source)} required placeholder="https://github.com/owner/repo/tree/main/skills/pdf" />
        )}
        {source === "archive" && (
          <input
            type="file"
            required
            accept=".zip,.tar,.gz,.tgz,.md,.skill"
            onChange={({ target }) => setFile(target.files?.[0])}
            className="rounded-lg border p-2"
          />
        )}
        {source === "content" && <TextArea required rows={12} className="font-mono" {...form.bind(source)} />}
      </Labelled>
    </FormDialog>
  );
}

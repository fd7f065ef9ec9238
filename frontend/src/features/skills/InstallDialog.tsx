import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { Choices } from "~/components/Choices";
import { FormDialog } from "~/components/Dialog";
import { Disclosure } from "~/components/Disclosure";
import { Labelled, TextArea, TextField } from "~/components/Fields";
import { Loaded } from "~/components/Loaded";
import { api, call, type Schemas } from "~/lib/api";
import { exact } from "~/lib/exact";
import { useDraftFields } from "~/lib/form";
import { formatSize } from "~/lib/format";
import { asDataUrl } from "~/lib/images";
import { Warnings } from "./Warnings";

export type Wanted = Schemas["WantedSkill"];

const SOURCES = ["githubUrl", "archive", "content"] as const;
/** It is kept until the skill is installed. */
export const SOURCE_DRAFT = "skill/new";

/** Asks where a skill comes from. It stays open beneath the preview, so that a mistake can be mended. */
export function SourceDialog({
  onChosen,
  onClose,
}: {
  onChosen: (wanted: Wanted) => void;
  onClose: () => void;
}): ReactNode {
  const [{ t }, [file, setFile]] = [useTranslation(), useState<File>()];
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
      <Choices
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

interface Props {
  profile?: string;
  wanted: Wanted;
  onInstalled: (installed: Schemas["SkillInstalled"]) => void;
  onClose: () => void;
}

/** Shows a skill's files, and installs just those. */
export function InstallDialog({ profile, wanted, onInstalled, onClose }: Props): ReactNode {
  const [{ t }, params] = [useTranslation(), { query: { profile } }];
  const preview = useQuery({
    queryKey: ["skill-preview", useId()],
    queryFn: () => call(api.POST("/api/skills/preview", { params, body: wanted })),
    gcTime: 0,
    retry: false,
  });
  const install = useMutation({
    mutationFn: () =>
      call(
        api.POST("/api/skills/install", {
          params,
          body: { ...wanted, hash: preview.data?.hash, replace: preview.data?.installed },
        }),
      ),
    onSuccess: onInstalled,
  });
  return (
    <FormDialog
      label={t("skills.review")}
      action={t(preview.data?.installed ? "skills.replace" : "skills.install")}
      busy={!preview.data || install.isPending}
      error={install.error}
      onSubmit={() => install.mutate()}
      onClose={onClose}
    >
      <Loaded query={preview}>
        {({ name, description, files, security, installed }) => (
          <div className="wrap-anywhere grid grid-cols-1 gap-2">
            <p className="font-medium">{name}</p>
            <p className="text-muted">{description}</p>
            <p>{t(installed ? "skills.willReplace" : "skills.trust")}</p>
            <Warnings security={security} />
            {files.map(({ path, size, text, executable }, place) => (
              <Disclosure
                key={path}
                startsOpen={place === 0}
                summary={
                  <>
                    <code className="min-w-0 flex-1 text-text">{exact(path)}</code>
                    {executable && t("skills.executable")} {formatSize(size)}
                  </>
                }
              >
                <pre className="whitespace-pre-wrap text-xs">{text === null ? t("skills.binary") : exact(text)}</pre>
              </Disclosure>
            ))}
          </div>
        )}
      </Loaded>
    </FormDialog>
  );
}

import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Disclosure } from "~/components/ui/Disclosure";
import { QueryState } from "~/components/ui/QueryState";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatSize } from "~/lib/format";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { SecurityWarnings } from "./SecurityWarnings";

export type SkillSource = Schemas["InstallSkillBody"];

interface Props {
  profile?: string;
  skillSource: SkillSource;
  onInstalled: (installed: Schemas["SkillInstalled"]) => void;
  onClose: () => void;
}

/** Shows a skill's files, and installs just those. */
export function InstallDialog({ profile, skillSource, onInstalled, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const params = { query: { profile } };

  const preview = useQuery({
    queryKey: ["skill-preview", useId()],
    queryFn: () => call(api.POST("/api/skills/preview", { params, body: skillSource })),
    gcTime: 0,
    retry: false,
  });

  const install = useMutation({
    mutationFn: () =>
      call(
        api.POST("/api/skills/install", {
          params,
          body: { ...skillSource, hash: preview.data?.hash, replace: preview.data?.installed },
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
      <QueryState query={preview}>
        {({ name, description, files, security, installed }) => (
          <div className="wrap-anywhere grid grid-cols-1 gap-2">
            <p className="font-medium">{name}</p>
            <p className="text-muted">{description}</p>
            <p>{t(installed ? "skills.willReplace" : "skills.trust")}</p>
            <SecurityWarnings security={security} />
            {files.map(({ path, size, text, executable }, index) => (
              <Disclosure
                key={path}
                startsOpen={index === 0}
                summary={
                  <>
                    <code className="min-w-0 flex-1 text-text">{revealHiddenChars(path)}</code>
                    {executable && t("skills.executable")} {formatSize(size)}
                  </>
                }
              >
                <pre className="whitespace-pre-wrap text-xs">
                  {text === null ? t("skills.binary") : revealHiddenChars(text)}
                </pre>
              </Disclosure>
            ))}
          </div>
        )}
      </QueryState>
    </FormDialog>
  );
}

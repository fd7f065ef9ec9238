import { queryOptions, useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { Checkbox, Labelled, submitHandler, TextArea } from "~/components/ui/Fields";
import { FormProblems, RestoredNotice } from "~/components/ui/FormNotices";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { api, call, type Schemas } from "~/lib/api/client";
import { queryClient, refetchOn } from "~/lib/api/queries";
import { useForm } from "~/lib/form";

const sandboxQuery = queryOptions({
  queryKey: ["sandbox"],
  queryFn: () => call(api.GET("/api/sandbox")),
  meta: refetchOn("sandbox."),
});

function SandboxForm({ settings: { network, folders, version } }: { settings: Schemas["SandboxReply"] }): ReactNode {
  const { t } = useTranslation();
  const foldersHint = useId();
  const [hasSaved, setSaved] = useState(false);

  const form = useForm({
    draft: "sandbox",
    saved: { network, folders: folders.join("\n") },
    version,
    save: ({ changes, headers }) => {
      const body = { network: changes.network, folders: changes.folders?.split("\n"), version };
      return call(api.PATCH("/api/sandbox", { headers, body }));
    },
    onSaved: (saved) => {
      if (saved) queryClient.setQueryData(sandboxQuery.queryKey, saved);
      setSaved(true);
    },
    describe: (field) => ({
      label: t(`sandbox.${field}`),
      text: field === "network" ? t(network ? "forms.on" : "forms.off") : undefined,
    }),
  });

  return (
    <form
      aria-label={t("sandbox.title")}
      className="grid grid-cols-1 gap-4"
      onSubmit={submitHandler(() => form.submit())}
    >
      <RestoredNotice form={form} />
      <div>
        <Checkbox
          label={t("sandbox.network")}
          checked={form.values.network}
          onChange={(on) => form.set({ network: on })}
        />
        <p className="pl-6 text-muted text-xs">{t("sandbox.networkHint")}</p>
      </div>
      <div className="grid grid-cols-1 gap-1">
        <Labelled label={t("sandbox.folders")}>
          <TextArea
            rows={3}
            spellCheck={false}
            aria-describedby={foldersHint}
            placeholder="~/projects/site"
            className="font-mono"
            {...form.bind("folders")}
          />
        </Labelled>
        <p id={foldersHint} className="text-muted text-xs">
          {t("sandbox.foldersHint")}
        </p>
      </div>
      <FormProblems form={form} />
      <div className="flex items-center justify-end gap-3">
        <p role="status" className="text-muted text-xs">
          {form.isChanged ? t("editor.unsaved") : hasSaved && t("connection.saved")}
        </p>
        <Button type="submit" variant="primary" disabled={form.busy || !form.isChanged}>
          {t("common.save")}
        </Button>
      </div>
    </form>
  );
}

export function SandboxSettings(): ReactNode {
  const { t } = useTranslation();
  return (
    <section>
      <SectionHeader title={t("sandbox.title")} subtitle={t("sandbox.lead")} />
      <Card>
        <QueryState query={useQuery(sandboxQuery)}>{(settings) => <SandboxForm settings={settings} />}</QueryState>
      </Card>
    </section>
  );
}

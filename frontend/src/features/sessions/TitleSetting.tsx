import { queryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { refetchOn, refresh } from "~/lib/api/queries";

const chatSettingsQuery = queryOptions({
  queryKey: ["chat-settings"],
  queryFn: () => call(api.GET("/api/chat-settings")),
  meta: refetchOn("settings."),
});

export function TitleSetting(): ReactNode {
  const { t } = useTranslation();
  const query = useQuery(chatSettingsQuery);
  const [unsaved, setUnsaved] = useState<boolean>();
  const change = useMutation({
    scope: { id: "chat-settings" },
    mutationFn: (modelTitles: boolean) => call(api.PATCH("/api/chat-settings", { body: { modelTitles } })),
    onSuccess: () => refresh(chatSettingsQuery.queryKey),
    onError: (error) => reportFailure(t("titles.notSaved"), error),
  });

  const choose = (isOn: boolean): void => {
    setUnsaved(isOn);
    change.mutate(isOn, { onSettled: () => setUnsaved(undefined) });
  };

  return (
    <section>
      <SectionHeader title={t("titles.title")} />
      <Card padding="none">
        <QueryState query={query}>
          {({ modelTitles }) => (
            <SettingsRow label={t("titles.byModel")} description={t("titles.byModelDetail")}>
              {(labelling) => (
                <input
                  type="checkbox"
                  className="size-5 accent-accent"
                  checked={unsaved ?? modelTitles}
                  onChange={({ target }) => choose(target.checked)}
                  {...labelling}
                />
              )}
            </SettingsRow>
          )}
        </QueryState>
      </Card>
    </section>
  );
}

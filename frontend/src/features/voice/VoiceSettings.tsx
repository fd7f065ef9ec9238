import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { api, call, type Schemas } from "~/lib/api/client";
import { AudioServerDialog } from "./AudioServerDialog";
import { DictateButton } from "./DictateButton";
import { DictationStatus } from "./DictationStatus";
import { dictationDestination, speechDestination } from "./destination";
import { type VoiceService, voiceQuery } from "./queries";
import { ReadAloudButton } from "./ReadAloudButton";
import { ReadingStatus } from "./ReadingStatus";
import { useDictation } from "./useDictation";

function DictationTrial(): ReactNode {
  const { t } = useTranslation();
  const [heard, setHeard] = useState("");
  const dictation = useDictation(setHeard);
  const result = <span role="status">{heard ? t("voice.heard", { text: heard }) : t("voice.dictation.try")}</span>;
  return (
    <>
      <SettingsRow label={t("voice.try")} description={result}>
        <DictateButton dictation={dictation} className="border" />
      </SettingsRow>
      <div className="px-4 pb-3 empty:hidden">
        <DictationStatus dictation={dictation} />
      </div>
    </>
  );
}

function SpeechTrial(): ReactNode {
  const { t } = useTranslation();
  return (
    <>
      <SettingsRow label={t("voice.try")} description={t("voice.speech.try")}>
        <span className="flex rounded-lg border">
          <ReadAloudButton id="trial" markdown={t("voice.speech.sample")} />
        </span>
      </SettingsRow>
      <div className="px-4 pb-3 empty:hidden">
        <ReadingStatus />
      </div>
    </>
  );
}

function Service({ service, choice }: { service: VoiceService; choice: Schemas["VoiceChoice"] }): ReactNode {
  const { t } = useTranslation();
  const [dialog, setDialog] = useState<"server" | "browser">();
  const { server } = choice;
  const destination = service === "dictation" ? dictationDestination : speechDestination;
  const close = (): void => setDialog(undefined);

  return (
    <section aria-label={t(`voice.${service}.title`)}>
      <SectionHeader title={t(`voice.${service}.title`)} subtitle={t(`voice.${service}.lead`)} />
      <Card padding="none">
        <SettingsRow
          label={server ? [server.model, server.voice].filter(Boolean).join(" · ") : t("voice.browser")}
          description={destination(server)}
        >
          {server && <Button onClick={() => setDialog("browser")}>{t("voice.useBrowser")}</Button>}
          <Button onClick={() => setDialog("server")}>{t(server ? "voice.changeServer" : "voice.useServer")}</Button>
        </SettingsRow>
        {service === "dictation" ? <DictationTrial /> : <SpeechTrial />}
      </Card>
      {dialog === "server" && <AudioServerDialog service={service} choice={choice} onClose={close} />}
      {dialog === "browser" && (
        <ConfirmDialog
          label={t("voice.useBrowserTitle")}
          action={t("voice.useBrowser")}
          effect={t("voice.useBrowserEffect")}
          run={() => call(api.DELETE("/api/voice/servers/{service}", { params: { path: { service } } }))}
          onClose={close}
        >
          <p className="text-muted">{destination(null)}</p>
        </ConfirmDialog>
      )}
    </section>
  );
}

export function VoiceSettings(): ReactNode {
  return (
    <QueryState query={useQuery(voiceQuery)}>
      {({ dictation, speech }) => (
        <>
          <Service service="dictation" choice={dictation} />
          <Service service="speech" choice={speech} />
        </>
      )}
    </QueryState>
  );
}

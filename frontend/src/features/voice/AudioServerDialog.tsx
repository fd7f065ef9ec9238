import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Checkbox, Labelled, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { queryClient } from "~/lib/api/queries";
import { useForm } from "~/lib/form";
import { type VoiceService, voiceQuery } from "./queries";

interface Props {
  service: VoiceService;
  choice: Schemas["VoiceChoice"];
  onClose: () => void;
}

export function AudioServerDialog({ service, choice: { server, version }, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const isSpeech = service === "speech";

  const form = useForm({
    draft: `voice/${service}`,
    isSecret: true,
    saved: {
      url: server?.url ?? "",
      model: server?.model ?? "",
      voice: server?.voice ?? "",
      token: "",
      dropsToken: false,
    },
    version,
    save: ({ values: { url, model, voice, token, dropsToken }, headers }) => {
      const body = {
        url,
        model,
        voice: isSpeech ? voice : undefined,
        token: dropsToken ? "" : token || undefined,
        version,
      };
      return call(api.PUT("/api/voice/servers/{service}", { params: { path: { service } }, headers, body }));
    },
    onSaved: (saved) => {
      if (saved) queryClient.setQueryData(voiceQuery.queryKey, saved);
      onClose();
    },
    describe: (field) => ({ label: t(`voice.fields.${field}`) }),
  });

  return (
    <FormDialog label={t(`voice.${service}.server`)} action={t("common.save")} form={form} onClose={onClose}>
      <p className="text-muted">{t("voice.serverLead")}</p>
      <Labelled label={t("voice.fields.url")}>
        <TextField required type="url" placeholder="https://api.openai.com/v1" {...form.bind("url")} />
      </Labelled>
      <Labelled label={t("voice.fields.model")}>
        <TextField required placeholder={isSpeech ? "tts-1" : "whisper-1"} {...form.bind("model")} />
      </Labelled>
      {isSpeech && (
        <Labelled label={t("voice.fields.voice")}>
          <TextField required placeholder="alloy" {...form.bind("voice")} />
        </Labelled>
      )}
      <Labelled label={t("voice.fields.token")}>
        <TextField
          type="password"
          autoComplete="new-password"
          disabled={form.values.dropsToken}
          placeholder={t(server?.hasToken ? "voice.tokenSaved" : "voice.tokenOptional")}
          {...form.bind("token")}
        />
      </Labelled>
      {server?.hasToken && (
        <Checkbox
          label={t("voice.fields.dropsToken")}
          checked={form.values.dropsToken}
          onChange={(dropsToken) => form.set({ dropsToken })}
        />
      )}
    </FormDialog>
  );
}

import { StopIcon, VolumeHighIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { useStore } from "~/lib/store";
import { speechDestination } from "./destination";
import { voiceQuery } from "./queries";
import { readAloud, reading, stopReading } from "./reading";

export function ReadAloudButton({ id, markdown }: { id: string; markdown: string }): ReactNode {
  const { t } = useTranslation();
  const settings = useQuery(voiceQuery).data;
  const isReading = useStore(reading)?.id === id;
  const label = t(isReading ? "voice.stopReading" : "voice.readAloud");

  useEffect(
    () => () => {
      if (reading.get()?.id === id) stopReading();
    },
    [id],
  );

  return (
    <IconButton
      icon={isReading ? StopIcon : VolumeHighIcon}
      label={label}
      title={settings ? `${label}\n${speechDestination(settings.speech.server)}` : label}
      onClick={() => (isReading ? stopReading() : readAloud(id, markdown))}
    />
  );
}

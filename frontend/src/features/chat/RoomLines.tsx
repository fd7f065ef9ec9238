// What a turn in a room has besides that of any other chat.

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Notice } from "~/components/ui/Notice";
import type { Schemas } from "~/lib/api/client";

export function SpeakerLine({ room }: { room: Schemas["RoomTurn"] }): ReactNode {
  const { t } = useTranslation();
  return (
    <p className="wrap-anywhere pt-3 pb-1">
      <span aria-hidden>{room.emoji}</span> <span className="font-medium">{room.speaker}</span>
      {room.mentionedBy && (
        <span className="ml-2 text-muted text-xs">{t("rooms.mentionedBy", { name: room.mentionedBy })}</span>
      )}
    </p>
  );
}

export function ChainStopped({ room: { unanswered, limit } }: { room: Schemas["RoomTurn"] }): ReactNode {
  const { t } = useTranslation();
  if (unanswered.length === 0) return null;
  const names = unanswered.map((name) => `@${name}`).join(" ");
  return <Notice tone="info" title={t("rooms.stopped", { limit })} detail={t("rooms.stoppedDetail", { names })} />;
}

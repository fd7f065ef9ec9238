import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import type { Agent } from "./queries";

interface Props {
  members: Agent[];
  onMention: (text: string) => void;
  /** Absent for someone who may not change the chat. */
  onChange?: () => void;
}

/** A room's agents, above the message box. */
export function RoomBar({ members, onMention, onChange }: Props): ReactNode {
  const { t } = useTranslation();

  return (
    <fieldset aria-label={t("rooms.title")} className="flex min-w-0 items-center gap-1 overflow-x-auto">
      {members.map(({ id, emoji, name }) => (
        <Button
          key={id}
          className="shrink-0"
          title={t("rooms.mention", { name })}
          onClick={() => onMention(`@${name} `)}
        >
          <span aria-hidden>{emoji}</span> {name}
        </Button>
      ))}
      {onChange && (
        <Button variant="quiet" className="shrink-0" onClick={onChange}>
          {t("rooms.change")}
        </Button>
      )}
    </fieldset>
  );
}

import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormDialog } from "~/components/ui/Dialog";
import { Checkbox } from "~/components/ui/Fields";
import { translatedRole } from "~/lib/builtInTranslations";
import type { Agent } from "./queries";

const MAX_AGENTS = 8;

interface Props {
  agents: Agent[];
  /** Empty if the chat is not a room yet. */
  members: Agent[];
  onChange: (ids: string[]) => void;
  onClose: () => void;
}

export function RoomDialog({ agents, members, onChange, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const [chosen, setChosen] = useState(members.map(({ id }) => id));

  const save = (ids: string[]): void => {
    onChange(ids);
    onClose();
  };

  return (
    <FormDialog
      label={t("rooms.title")}
      action={t("common.save")}
      busy={chosen.length < 2 || chosen.length > MAX_AGENTS}
      aside={members.length > 0 && <Button onClick={() => save([])}>{t("rooms.end")}</Button>}
      onSubmit={() => save(chosen)}
      onClose={onClose}
    >
      <p className="text-muted">{t("rooms.about", { limit: MAX_AGENTS })}</p>
      <div className="grid grid-cols-1 gap-1">
        {agents.map(({ id, emoji, name, roleLabel }) => (
          <Checkbox
            key={id}
            label={`${emoji} ${name} · ${translatedRole({ roleLabel })}`}
            checked={chosen.includes(id)}
            onChange={(isIn) => setChosen(isIn ? [...chosen, id] : chosen.filter((other) => other !== id))}
          />
        ))}
      </div>
    </FormDialog>
  );
}

import { UserMultiple02Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { translatedRole } from "~/lib/builtInTranslations";
import type { Agent } from "./queries";

const ROOM = "several agents";

interface Props {
  agents: Agent[];
  chosen: Agent | undefined;
  onChange: (agent: Agent | undefined) => void;
  onRoom: () => void;
}

/** An invisible native select over a compact label, because the composer has little room on a phone. */
export function AgentPicker({ agents, chosen, onChange, onRoom }: Props): ReactNode {
  const { t } = useTranslation();

  return (
    <span className="relative flex h-8 shrink-0 items-center gap-1 rounded-lg px-2 text-muted outline-focus hover:bg-hover has-focus-visible:outline-2 pointer-coarse:h-10">
      <span aria-hidden className="flex items-center gap-1">
        {chosen ? (
          <span className="max-w-6 truncate">{chosen.emoji}</span>
        ) : (
          <Icon icon={UserMultiple02Icon} size={18} />
        )}
        {chosen && <span className="max-w-24 truncate @max-lg:hidden">{chosen.name}</span>}
      </span>
      <select
        aria-label={t("agents.persona")}
        title={t("agents.persona")}
        value={chosen?.id ?? ""}
        onChange={({ target }) =>
          target.value === ROOM ? onRoom() : onChange(agents.find(({ id }) => id === target.value))
        }
        className="absolute inset-0 size-full cursor-pointer bg-input text-base text-text opacity-0"
      >
        <option value="">{t("agents.none")}</option>
        {agents.map(({ id, emoji, name, roleLabel }) => (
          <option key={id} value={id}>{`${emoji} ${name} · ${translatedRole({ roleLabel })}`}</option>
        ))}
        <option value={ROOM}>{t("rooms.several")}</option>
      </select>
    </span>
  );
}

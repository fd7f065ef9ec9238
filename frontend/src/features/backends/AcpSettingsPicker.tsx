import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Select } from "~/components/ui/Fields";
import type { Backend } from "./queries";

interface Props {
  backend: Backend;
  /** `workspace` and `agentMode` are empty for the default. */
  workspace: string;
  agentMode: string;
  onChange: (choice: { workspace?: string; agentMode?: string }) => void;
}

/** Pickers for an ACP agent's workspace and its own mode. Each is shown only if it has more than one option. */
export function AcpSettingsPicker({ backend, workspace, agentMode, onChange }: Props): ReactNode {
  const { t } = useTranslation();

  const picker = (name: "workspace" | "agentMode", value: string, ids: string[]): ReactNode => {
    const choices = [...new Set([...ids, value].filter(Boolean))];

    return (
      choices.length > 1 && (
        <div className="flex min-w-0 items-center gap-1 text-muted text-xs">
          <span aria-hidden className="shrink-0">
            {t(`assistant.${name}`)}
          </span>
          <Select
            aria-label={t(`assistant.${name}`)}
            value={value}
            onChange={({ target }) => onChange({ [name]: target.value })}
            className="max-w-40 border-transparent hover:border-line"
          >
            {choices.map((id) => (
              <option key={id}>{id}</option>
            ))}
          </Select>
        </div>
      )
    );
  };

  return (
    <div className="flex gap-3 px-2 empty:hidden">
      {picker("workspace", workspace || "default", backend.workspaces)}
      {picker(
        "agentMode",
        agentMode || (backend.defaultMode ?? ""),
        backend.modes.map(({ id }) => id),
      )}
    </div>
  );
}

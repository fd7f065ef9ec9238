import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Select } from "~/components/Fields";
import { connectionQuery, modelsQuery } from "./queries";

/** An empty `value` is the backend's default. */
export function ModelPicker({ value, onChange }: { value: string; onChange: (model: string) => void }): ReactNode {
  const { t } = useTranslation();
  const status = useQuery(connectionQuery).data;
  const backend = status?.chatReady ? `${status.chatMode} ${status.hermesUrl}` : undefined;
  const offered = useQuery(modelsQuery(backend)).data?.models.map((model) => model.id) ?? [];
  // A session keeps its model while the gateway is away, and after the gateway has dropped it.
  const models = new Set([...offered, value].filter(Boolean));
  return (
    <Select
      aria-label={t("chat.model")}
      value={value}
      onChange={(event) => onChange(event.target.value)}
      className="max-w-56 border-transparent text-muted hover:border-line"
    >
      <option value="">
        {status?.activeModel ? t("chat.namedDefault", { model: status.activeModel }) : t("chat.defaultModel")}
      </option>
      {[...models].map((model) => (
        <option key={model}>{model}</option>
      ))}
    </Select>
  );
}

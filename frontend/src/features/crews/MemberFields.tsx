import { Cancel01Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { BackendSelect } from "~/components/domain/BackendSelect";
import { ModelSelect } from "~/components/domain/ModelSelect";
import { IconButton } from "~/components/ui/Button";
import { Disclosure } from "~/components/ui/Disclosure";
import { Labelled, Select, TextArea } from "~/components/ui/Fields";
import type { Schemas } from "~/lib/api/client";
import { translatedRole } from "~/lib/builtInTranslations";
import { ROLES } from "./queries";

export const AUTO = "auto";

export type MemberInput = Schemas["MemberFields"] & { persona: string; key: number };

export interface Roster {
  agents: Schemas["Agent"][];
  backends: Schemas["Backend"][];
}

interface MemberFieldsProps extends Roster {
  member: MemberInput;
  number: number;
  onChange: (change: Partial<MemberInput>) => void;
  onRemove: (() => void) | undefined;
}

export function MemberFields({ member, number, agents, backends, onChange, onRemove }: MemberFieldsProps): ReactNode {
  const { t } = useTranslation();
  // A name refers to the first agent that has it, so a later agent with the same name is referred to by id.
  const agentNamed = (name: string): Schemas["Agent"] | undefined =>
    agents.find((agent) => agent.name.toLowerCase() === name);
  const personaOf = ({ id, name }: Schemas["Agent"]): string =>
    agentNamed(name.toLowerCase())?.id === id ? name.toLowerCase() : id;
  const agent = agents.find((agent) => personaOf(agent) === member.persona);
  const backend = backends.find(({ id }) => id === member.backendOverride) ?? backends[0];

  return (
    <fieldset aria-label={t("crews.member", { number })} className="min-w-0 rounded-lg border border-line-subtle p-2">
      <div className="flex gap-2">
        <Select
          aria-label={t("crews.fields.agent")}
          value={member.persona}
          onChange={({ target }) => onChange({ persona: target.value })}
          className="flex-1"
        >
          <option value={AUTO}>{t("crews.bestMatch")}</option>
          {!agent && member.persona !== AUTO && (
            <option value={member.persona}>
              {agents.some(({ specialties }) => specialties.some((tag) => tag.toLowerCase() === member.persona))
                ? member.persona
                : t("crews.notInLibrary", { name: member.persona })}
            </option>
          )}
          {agents.map((agent) => (
            <option
              key={agent.id}
              value={personaOf(agent)}
            >{`${agent.emoji} ${agent.name} · ${translatedRole(agent)}`}</option>
          ))}
        </Select>
        <Select
          aria-label={t("crews.fields.role")}
          value={member.role ?? "executor"}
          onChange={({ target }) => onChange({ role: ROLES.find((role) => role === target.value) })}
        >
          {ROLES.map((role) => (
            <option key={role} value={role}>
              {t(`crews.roles.${role}`)}
            </option>
          ))}
        </Select>
        <IconButton icon={Cancel01Icon} label={t("common.remove")} disabled={!onRemove} onClick={onRemove} />
      </div>
      <Disclosure summary={<span className="text-xs">{t("crews.overrides")}</span>} className="-mb-1">
        {backends.length > 1 && (
          <BackendSelect
            value={member.backendOverride || backend?.id}
            backends={backends}
            onChange={(id) => onChange({ backendOverride: id, profileName: id.split("@")[1] ?? null, model: "" })}
          />
        )}
        <Labelled label={t(agent?.model ? "crews.fields.agentsModel" : "crews.fields.model")}>
          <ModelSelect
            value={agent?.model ?? member.model ?? ""}
            disabled={!!agent?.model}
            models={backend?.models ?? []}
            onChange={(model) => onChange({ model })}
          />
        </Labelled>
        <Labelled label={t("crews.fields.prompt")}>
          <TextArea
            rows={4}
            value={member.systemPrompt ?? ""}
            placeholder={agent?.systemPrompt}
            onChange={({ target }) => onChange({ systemPrompt: target.value })}
          />
        </Labelled>
      </Disclosure>
    </fieldset>
  );
}

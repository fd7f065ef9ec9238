import { BubbleChatIcon, Copy01Icon, Delete02Icon, PencilEdit02Icon } from "@hugeicons/core-free-icons";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { Avatar } from "~/components/ui/Avatar";
import { IconButton } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { Disclosure } from "~/components/ui/Disclosure";
import { type Action, MenuButton } from "~/components/ui/Menu";
import { translatedRole } from "~/lib/builtInTranslations";
import type { Editing } from "./AgentDialog";
import { type Agent, deleteAgent } from "./queries";

interface Props {
  agent: Agent;
  readOnly: boolean;
  onChat: () => void;
  onEdit: (editing: Editing) => void;
}

export function AgentCard({ agent, readOnly, onChat, onEdit }: Props): ReactNode {
  const { t } = useTranslation();
  const [deleting, setDeleting] = useState(false);
  const { id, name, roleLabel, systemPrompt, model, specialties, isBuiltIn } = agent;
  const duplicate: Action = { label: t("agents.duplicate"), icon: Copy01Icon, run: () => onEdit({ from: agent }) };

  const actions: Action[] = isBuiltIn
    ? [duplicate]
    : [
        { label: t("agents.edit"), icon: PencilEdit02Icon, run: () => onEdit({ id, from: agent }) },
        duplicate,
        { label: t("common.delete"), icon: Delete02Icon, danger: true, run: () => setDeleting(true) },
      ];

  return (
    <Card role="article" aria-label={name} className="min-w-0">
      <div className="grid grid-cols-1 gap-3">
        <div className="flex items-center gap-1">
          <Avatar emoji={agent.emoji} color={agent.color} />
          <div className="ml-2 min-w-0 flex-1">
            <h3 className="truncate font-heading font-semibold" title={name}>
              {name}
            </h3>
            <p className="truncate text-muted" title={roleLabel}>
              {translatedRole(agent)}
            </p>
          </div>
          {!readOnly && <IconButton icon={BubbleChatIcon} label={t("agents.chat", { name })} onClick={onChat} />}
          {!readOnly && (
            <AdminsOnly>
              <MenuButton label={t("agents.actions", { name })} actions={actions} />
            </AdminsOnly>
          )}
        </div>
        {model && <p className="truncate font-mono text-muted text-xs">{model}</p>}
        {specialties.length > 0 && (
          <ul className="flex flex-wrap gap-1">
            {[...new Set(specialties)].map((tag) => (
              <li key={tag} className="truncate rounded bg-card2 px-1.5 text-muted text-xs leading-5">
                {tag}
              </li>
            ))}
          </ul>
        )}
        {systemPrompt && (
          <Disclosure summary={t("agents.fields.prompt")} className="-mx-2 -mb-2">
            <p className="wrap-anywhere whitespace-pre-wrap p-2">{systemPrompt}</p>
          </Disclosure>
        )}
      </div>
      {deleting && (
        <ConfirmDialog
          label={t("agents.delete", { name })}
          action={t("common.delete")}
          effect={t("agents.deleteEffect")}
          dependentsOf={{ kind: "agent", id }}
          run={() => deleteAgent(id)}
          onClose={() => setDeleting(false)}
        />
      )}
    </Card>
  );
}

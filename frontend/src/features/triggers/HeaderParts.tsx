// What the pages of a trigger and of a webhook have in common.

import { Delete02Icon, PauseIcon, PencilEdit02Icon, PlayIcon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import { StatusBadge } from "~/components/ui/StatusBadge";

interface Props {
  kind: "triggers" | "webhooks";
  name: string;
  enabled: boolean;
  /** Without these two it cannot be changed. */
  setEnabled?: (enabled: boolean) => Promise<unknown>;
  onEdit?: () => void;
  onDelete?: () => void;
  /** More buttons. */
  children?: ReactNode;
}

export function TitleRow({ kind, name, enabled, setEnabled, onEdit, onDelete, children }: Props): ReactNode {
  const { t } = useTranslation();
  const toggle = useMutation({ mutationFn: async () => setEnabled?.(!enabled) });

  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <h2 className="wrap-anywhere line-clamp-2 min-w-0 font-heading font-semibold text-base">{name}</h2>
        <StatusBadge tone={enabled ? "complete" : "warning"}>
          {t(enabled ? "triggers.on" : "triggers.paused")}
        </StatusBadge>
        <div className="ml-auto flex flex-wrap items-center gap-2">
          {children}
          {setEnabled && (
            <Button
              ignoreDoubleClick
              icon={enabled ? PauseIcon : PlayIcon}
              disabled={toggle.isPending}
              onClick={() => toggle.mutate()}
            >
              {t(enabled ? "jobs.actions.pause" : "jobs.actions.resume")}
            </Button>
          )}
          {onEdit && <IconButton icon={PencilEdit02Icon} label={t(`${kind}.edit`)} onClick={onEdit} />}
          {onDelete && <IconButton icon={Delete02Icon} label={t(`${kind}.delete`)} onClick={onDelete} />}
        </div>
      </div>
      <FormError>{toggle.error?.message}</FormError>
    </>
  );
}

/** A fact with no value is left out. */
export function Facts({ facts }: { facts: [label: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className="grid grid-cols-[fit-content(35%)_minmax(0,1fr)] gap-x-4 gap-y-1">
      {facts
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label} className="contents">
            <dt className="text-muted">{label}</dt>
            <dd className="wrap-anywhere line-clamp-6 whitespace-pre-wrap">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

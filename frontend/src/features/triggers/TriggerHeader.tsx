import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { describeMode } from "~/components/domain/ModeSelect";
import { Button } from "~/components/ui/Button";
import { CopyableText } from "~/components/ui/CopyableText";
import { Notice } from "~/components/ui/Notice";
import { showToast } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { formatCount } from "~/lib/format";
import { useUsers } from "~/lib/people";
import { useProject } from "~/lib/projects";
import { useIsReadOnly } from "~/lib/rights";
import { describeFilter } from "./FilterFields";
import { Facts, TitleRow } from "./HeaderParts";
import { describeListening } from "./ListeningFields";
import type { Trigger } from "./queries";
import { ReplaceSecretDialog } from "./ReplaceSecretDialog";
import { listeningOf } from "./triggerValues";
import type { TriggerRoster } from "./WorkFields";

interface Props {
  trigger: Trigger;
  roster: TriggerRoster;
  onEdit: () => void;
  onNewSecret: (secret: string) => void;
  onDeleted: () => void;
}

export function TriggerHeader({ trigger, roster, onEdit, onNewSecret, onDeleted }: Props): ReactNode {
  const { t } = useTranslation();
  const [dialog, setDialog] = useState<"delete" | "secret">();
  const close = (): void => setDialog(undefined);
  const canChange = !useIsReadOnly();
  const params = { path: { id: trigger.id } };
  const listening = listeningOf(trigger);
  const worker = [...roster.agents, ...roster.crews].find(({ id }) => id === (trigger.agentId ?? trigger.crewId));
  const work = [t(`triggers.actions.${trigger.starts}`), worker?.name, trigger.backendOverride, trigger.model];
  const isAddressed = trigger.source === "request";

  const changes = canChange && {
    setEnabled: (enabled: boolean) => call(api.PATCH("/api/triggers/{id}", { params, body: { enabled } })),
    onEdit,
    onDelete: () => setDialog("delete"),
  };

  const onReplaced = (secret?: string): void => {
    close();
    if (secret) onNewSecret(secret);
    else showToast({ title: t("triggers.secretReplaced") }, 5000);
  };

  return (
    <section aria-label={trigger.name} className="grid grid-cols-1 gap-3">
      <TitleRow kind="triggers" name={trigger.name} enabled={trigger.enabled} {...changes}>
        {canChange && isAddressed && <Button onClick={() => setDialog("secret")}>{t("triggers.replaceSecret")}</Button>}
      </TitleRow>
      {trigger.obstacle && <Notice tone="error" title={t("triggers.cannotWork")} detail={trigger.obstacle} />}
      {isAddressed && <CopyableText text={trigger.url} label={t("triggers.copyAddress")} />}
      {isAddressed && trigger.isLocalOnly && <p className="-mt-2 text-muted text-xs">{t("triggers.localOnly")}</p>}
      <Facts
        facts={[
          [t("triggers.fields.listening"), describeListening(listening)],
          [t("triggers.fields.filters"), listening.filters.map(describeFilter).join("\n")],
          [t("triggers.fields.starts"), work.filter(Boolean).join(" · ")],
          [t("triggers.fields.prompt"), trigger.prompt],
          [t("triggers.fields.projectId"), useProject(trigger.projectId)?.name],
          [t("triggers.fields.mode"), describeMode(trigger.mode).text],
          [t("triggers.fields.perMinute"), formatCount(trigger.perMinute)],
          [t("triggers.runsAs"), useUsers().find(({ id }) => id === trigger.userId)?.name],
        ]}
      />
      {dialog === "secret" && <ReplaceSecretDialog id={trigger.id} onReplaced={onReplaced} onClose={close} />}
      {dialog === "delete" && (
        <ConfirmDialog
          label={t("triggers.delete")}
          action={t("common.delete")}
          effect={t("triggers.deleteEffect")}
          run={() => call(api.DELETE("/api/triggers/{id}", { params })).then(onDeleted)}
          onClose={close}
        />
      )}
    </section>
  );
}

import { Add01Icon, FlashIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { FullHeightPage } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import type { Tone } from "~/components/ui/StatusBadge";
import { Causes } from "~/features/audit/Causes";
import { crewsQuery } from "~/features/crews/queries";
import { describeListening } from "~/features/triggers/ListeningFields";
import { type Trigger, triggersQuery } from "~/features/triggers/queries";
import { TriggerDeliveries, triggerDeliveryStatus } from "~/features/triggers/TriggerDeliveries";
import { type SavedTrigger, TriggerDialog } from "~/features/triggers/TriggerDialog";
import { TriggerHeader } from "~/features/triggers/TriggerHeader";
import { TriggerSecretDialog } from "~/features/triggers/TriggerSecretDialog";
import { listeningOf } from "~/features/triggers/triggerValues";
import { useAsOf } from "~/lib/asOf";
import { useIsReadOnly } from "~/lib/rights";
import { useEditedItem } from "~/lib/useEditedItem";
import { useRoster } from "~/pages/teams/useRoster";
import { ListAndItem } from "./ListAndItem";

export function TriggersPage(): ReactNode {
  const { t } = useTranslation();
  const at = useAsOf();
  const navigate = useNavigate();
  const { open } = useSearch({ from: "/triggers" });
  const roster = { ...useRoster(), crews: useQuery(crewsQuery(at)).data ?? [] };
  const query = useQuery(triggersQuery(at));
  const [editing, setEditing] = useState<{ id?: string }>();
  const [revealed, setRevealed] = useState<Required<SavedTrigger>>();
  useRequestedActions({ [t("triggers.new")]: () => setEditing({}) });
  const edited = useEditedItem(query.data, editing?.id, () => setEditing(undefined));
  const show = (open?: string): void => void navigate({ to: "/triggers", search: { open } });

  const onSaved = (saved?: SavedTrigger): void => {
    setEditing(undefined);
    if (!saved) return;
    show(saved.trigger.id);
    if (saved.secret && saved.trigger.source === "request")
      setRevealed({ trigger: saved.trigger, secret: saved.secret });
  };

  const statusOf = ({ enabled, obstacle, lastDelivery }: Trigger): { tone: Tone; text: string } | undefined => {
    if (obstacle) return { tone: "error", text: t("triggers.cannotWork") };
    if (!enabled) return { tone: "warning", text: t("triggers.paused") };
    return lastDelivery ? triggerDeliveryStatus(lastDelivery) : undefined;
  };

  const page = (triggers: Trigger[]): ReactNode =>
    triggers.length === 0 ? (
      <EmptyState icon={FlashIcon} title={t("triggers.empty")} description={t("triggers.about")} />
    ) : (
      <ListAndItem
        label={t("screens.triggers")}
        items={triggers}
        open={open}
        detailOf={(trigger) => describeListening(listeningOf(trigger))}
        statusOf={statusOf}
        onOpen={show}
      >
        {(trigger) => (
          <>
            <TriggerHeader
              trigger={trigger}
              roster={roster}
              onEdit={() => setEditing({ id: trigger.id })}
              onNewSecret={(secret) => setRevealed({ trigger, secret })}
              onDeleted={() => show()}
            />
            <TriggerDeliveries trigger={trigger} Causes={Causes} />
          </>
        )}
      </ListAndItem>
    );

  const add = !useIsReadOnly() && (
    <Button variant="primary" icon={Add01Icon} onClick={() => setEditing({})}>
      {t("triggers.new")}
    </Button>
  );

  return (
    <FullHeightPage actions={add}>
      <QueryState query={query}>{page}</QueryState>
      {editing && (
        <TriggerDialog trigger={edited} roster={roster} onSaved={onSaved} onClose={() => setEditing(undefined)} />
      )}
      {revealed && <TriggerSecretDialog {...revealed} onClose={() => setRevealed(undefined)} />}
    </FullHeightPage>
  );
}

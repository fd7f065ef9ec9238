import { Add01Icon, WebhookIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRequestedActions } from "~/app/requestedAction";
import { FullHeightPage } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { ShownOnceDialog } from "~/components/ui/ShownOnceDialog";
import type { Tone } from "~/components/ui/StatusBadge";
import { type Webhook, webhooksQuery } from "~/features/triggers/queries";
import { WebhookDeliveries, webhookDeliveryStatus } from "~/features/triggers/WebhookDeliveries";
import { type SavedWebhook, WebhookDialog } from "~/features/triggers/WebhookDialog";
import { WebhookHeader } from "~/features/triggers/WebhookHeader";
import { useAsOf } from "~/lib/asOf";
import { useIsReadOnly } from "~/lib/rights";
import { useEditedItem } from "~/lib/useEditedItem";
import { ListAndItem } from "./ListAndItem";

export function WebhooksPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { open } = useSearch({ from: "/webhooks" });
  const query = useQuery(webhooksQuery(useAsOf()));
  const [editing, setEditing] = useState<{ id?: string }>();
  const [revealed, setRevealed] = useState<Required<SavedWebhook>>();
  useRequestedActions({ [t("webhooks.new")]: () => setEditing({}) });
  const edited = useEditedItem(query.data, editing?.id, () => setEditing(undefined));
  const show = (open?: string): void => void navigate({ to: "/webhooks", search: { open } });

  const onSaved = (saved?: SavedWebhook): void => {
    setEditing(undefined);
    if (saved) show(saved.webhook.id);
    if (saved?.secret) setRevealed({ webhook: saved.webhook, secret: saved.secret });
  };

  const statusOf = ({ enabled, suspension, lastDelivery }: Webhook): { tone: Tone; text: string } | undefined => {
    if (!enabled) return { tone: suspension ? "error" : "warning", text: t("triggers.paused") };
    return lastDelivery ? webhookDeliveryStatus(lastDelivery) : undefined;
  };

  const page = (webhooks: Webhook[]): ReactNode =>
    webhooks.length === 0 ? (
      <EmptyState icon={WebhookIcon} title={t("webhooks.empty")} description={t("webhooks.about")} />
    ) : (
      <ListAndItem
        label={t("screens.webhooks")}
        items={webhooks}
        open={open}
        detailOf={({ host }) => host}
        statusOf={statusOf}
        onOpen={show}
      >
        {(webhook) => (
          <>
            <WebhookHeader
              webhook={webhook}
              onEdit={() => setEditing({ id: webhook.id })}
              onNewSecret={(secret) => setRevealed({ webhook, secret })}
              onDeleted={() => show()}
            />
            <WebhookDeliveries webhook={webhook} />
          </>
        )}
      </ListAndItem>
    );

  const add = !useIsReadOnly() && (
    <Button variant="primary" icon={Add01Icon} onClick={() => setEditing({})}>
      {t("webhooks.new")}
    </Button>
  );

  return (
    <FullHeightPage actions={add}>
      <QueryState query={query}>{page}</QueryState>
      {editing && <WebhookDialog webhook={edited} onSaved={onSaved} onClose={() => setEditing(undefined)} />}
      {revealed && (
        <ShownOnceDialog
          label={t("triggers.secretOf", { name: revealed.webhook.name })}
          lead={t("webhooks.secretLead")}
          secret={revealed.secret}
          copyLabel={t("triggers.copySecret")}
          onClose={() => setRevealed(undefined)}
        />
      )}
    </FullHeightPage>
  );
}

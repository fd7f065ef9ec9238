import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import i18next from "i18next";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import { StatusBadge, type Tone } from "~/components/ui/StatusBadge";
import { api, call } from "~/lib/api/client";
import { useAsOf } from "~/lib/asOf";
import { formatCount, formatTimeOrDate } from "~/lib/format";
import { usePerson } from "~/lib/people";
import { useIsReadOnly } from "~/lib/rights";
import { DeliveryList } from "./DeliveryList";
import { eventTypeName } from "./EventTypesField";
import { type Webhook, type WebhookDelivery, webhookDeliveriesQuery } from "./queries";

const TONES = { delivered: "complete", retrying: "warning", failed: "error", skipped: "idle" } as const;

export function webhookDeliveryStatus({ status }: WebhookDelivery): { tone: Tone; text: string } {
  return { tone: TONES[status], text: i18next.t(`webhooks.statuses.${status}`) };
}

function DeliveryRow({ delivery, isPaused }: { delivery: WebhookDelivery; isPaused: boolean }): ReactNode {
  const { t } = useTranslation();
  const { tone, text } = webhookDeliveryStatus(delivery);
  const canStepIn = !useIsReadOnly() && delivery.status === "retrying";

  const stepIn = useMutation({
    mutationFn: (action: "retry" | "skip") =>
      call(api.POST(`/api/webhook-deliveries/{id}/${action}`, { params: { path: { id: delivery.id } } })),
  });

  const facts = [
    formatTimeOrDate(delivery.attemptedAt),
    delivery.attempts > 1 && t("webhooks.attempts", { number: formatCount(delivery.attempts) }),
    delivery.retryAt && !isPaused && t("webhooks.nextAttempt", { time: formatTimeOrDate(delivery.retryAt) }),
  ];

  const button = (action: "retry" | "skip"): ReactNode => (
    <Button ignoreDoubleClick disabled={stepIn.isPending} onClick={() => stepIn.mutate(action)}>
      {t(`webhooks.${action}`)}
    </Button>
  );

  return (
    <>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <StatusBadge tone={tone}>{text}</StatusBadge>
        <span className="wrap-anywhere min-w-0">
          {delivery.eventPosition === null ? t("webhooks.aTest") : eventTypeName(delivery.eventType)}
        </span>
        <span className="text-muted text-xs">{facts.filter(Boolean).join(" · ")}</span>
        {canStepIn && (
          <div className="ml-auto flex gap-2">
            {!isPaused && button("retry")}
            {button("skip")}
          </div>
        )}
      </div>
      {delivery.error && <p className="wrap-anywhere text-muted">{delivery.error}</p>}
      <FormError>{stepIn.error?.message}</FormError>
    </>
  );
}

export function WebhookDeliveries({ webhook }: { webhook: Webhook }): ReactNode {
  const { t } = useTranslation();
  const query = useInfiniteQuery(webhookDeliveriesQuery(webhook.id, useAsOf()));
  if (usePerson().id !== webhook.userId) return <p className="text-muted">{t("webhooks.personal")}</p>;

  return (
    <DeliveryList query={query} whenEmpty={t("webhooks.awaiting")}>
      {(delivery) => <DeliveryRow delivery={delivery} isPaused={!webhook.enabled} />}
    </DeliveryList>
  );
}

import { useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import i18next from "i18next";
import type { ComponentType, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Disclosure } from "~/components/ui/Disclosure";
import { FormError } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { StatusBadge, type Tone } from "~/components/ui/StatusBadge";
import { ValueList } from "~/components/ui/ValueList";
import { api, call, type Schemas } from "~/lib/api/client";
import { useAsOf } from "~/lib/asOf";
import { formatTimeOrDate } from "~/lib/format";
import { useIsReadOnly } from "~/lib/rights";
import { type Address, workAddress } from "~/lib/workAddress";
import { DeliveryList } from "./DeliveryList";
import { eventTypeName } from "./EventTypesField";
import { payloadQuery, type Trigger, type TriggerDelivery, triggerDeliveriesQuery } from "./queries";

type CausesView = ComponentType<{ position: number }>;

const TONES = {
  pending: "active",
  started: "complete",
  declined: "idle",
  filtered: "idle",
  paused: "idle",
  rate_limited: "warning",
  too_deep: "warning",
  failed: "error",
} as const;

export function triggerDeliveryStatus({ status, cause }: TriggerDelivery): { tone: Tone; text: string } {
  return { tone: TONES[cause ?? status], text: i18next.t(`triggers.statuses.${cause ?? status}`) };
}

function addressOf(work: Schemas["StartedWork"]): Address {
  switch (work.kind) {
    case "turn":
      return workAddress({ kind: "chat", id: work.sessionKey, name: "" });
    case "card":
      return workAddress({ kind: "card", id: work.taskId, name: "" });
    case "crew":
      return workAddress({ kind: "crew", id: "", name: "" }, work);
    case "mission":
      return workAddress({ kind: "mission", id: work.dispatchId, name: "" });
  }
}

function PayloadView({ id }: { id: string }): ReactNode {
  const { t } = useTranslation();
  return (
    <QueryState query={useQuery(payloadQuery(id))}>
      {({ payload }) =>
        payload === undefined ? (
          <p className="text-muted">{t("triggers.payloadGone")}</p>
        ) : (
          <ValueList value={payload} />
        )
      }
    </QueryState>
  );
}

function DeliveryRow({ delivery, Causes }: { delivery: TriggerDelivery; Causes: CausesView }): ReactNode {
  const { t } = useTranslation();
  const { tone, text } = triggerDeliveryStatus(delivery);
  const params = { path: { id: delivery.id } };
  const resend = useMutation({ mutationFn: () => call(api.POST("/api/trigger-deliveries/{id}/resend", { params })) });

  return (
    <>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <StatusBadge tone={tone}>{text}</StatusBadge>
        <span className="wrap-anywhere min-w-0">{eventTypeName(delivery.label ?? t("triggers.request"))}</span>
        <span className="text-muted text-xs">{formatTimeOrDate(delivery.at)}</span>
        {delivery.started.map((work) => (
          <Link key={JSON.stringify(work)} {...addressOf(work)} className="text-link underline">
            {t(`triggers.open.${work.kind}`)}
          </Link>
        ))}
        {!useIsReadOnly() && (
          <Button ignoreDoubleClick className="ml-auto" disabled={resend.isPending} onClick={() => resend.mutate()}>
            {t("triggers.resend")}
          </Button>
        )}
      </div>
      {delivery.reason && <p className="wrap-anywhere text-muted">{delivery.reason}</p>}
      <FormError>{resend.error?.message}</FormError>
      <Disclosure summary={t("triggers.payloadAndCauses")} className="-mx-2 text-xs">
        <PayloadView id={delivery.id} />
        <Causes position={delivery.position} />
      </Disclosure>
    </>
  );
}

export function TriggerDeliveries({ trigger, Causes }: { trigger: Trigger; Causes: CausesView }): ReactNode {
  const { t } = useTranslation();
  const query = useInfiniteQuery(triggerDeliveriesQuery(trigger.id, useAsOf()));

  return (
    <DeliveryList query={query} whenEmpty={t(`triggers.awaiting.${trigger.source}`)}>
      {(delivery) => <DeliveryRow delivery={delivery} Causes={Causes} />}
    </DeliveryList>
  );
}

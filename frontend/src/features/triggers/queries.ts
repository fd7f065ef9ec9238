import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";

export type Trigger = Schemas["Trigger"];
export type TriggerDelivery = Schemas["TriggerDelivery"];
export type Webhook = Schemas["Webhook"];
export type WebhookDelivery = Schemas["WebhookDelivery"];

export function triggersQuery(at?: AsOf) {
  return queryOptions({
    queryKey: ["triggers", at],
    queryFn: async () => (await call(api.GET("/api/triggers", { params: { query: { at: at?.toString() } } }))).triggers,
    meta: refetchOn("trigger", "user.", "project."),
    ...asOfOptions(at),
  });
}

export function triggerDeliveriesQuery(id: string, at?: AsOf) {
  return infiniteQueryOptions({
    queryKey: ["trigger-deliveries", id, at],
    queryFn: ({ pageParam: before }) =>
      call(
        api.GET("/api/triggers/{id}/deliveries", {
          params: { path: { id }, query: { before, limit: 25, at: at?.toString() } },
        }),
      ),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ nextBefore }) => nextBefore ?? undefined,
    select: ({ pages }) => pages.flatMap(({ deliveries }) => deliveries),
    meta: refetchOn("trigger_delivery."),
    ...asOfOptions(at),
  });
}

export function payloadQuery(id: string) {
  return queryOptions({
    queryKey: ["trigger-payload", id],
    queryFn: () => call(api.GET("/api/trigger-deliveries/{id}", { params: { path: { id } } })),
    gcTime: 0,
  });
}

export function webhooksQuery(at?: AsOf) {
  return queryOptions({
    queryKey: ["webhooks", at],
    queryFn: async () => (await call(api.GET("/api/webhooks", { params: { query: { at: at?.toString() } } }))).webhooks,
    meta: refetchOn("webhook"),
    ...asOfOptions(at),
  });
}

export function webhookDeliveriesQuery(id: string, at?: AsOf) {
  return infiniteQueryOptions({
    queryKey: ["webhook-deliveries", id, at],
    queryFn: ({ pageParam: before }) =>
      call(
        api.GET("/api/webhooks/{id}/deliveries", {
          params: { path: { id }, query: { before, limit: 25, at: at?.toString() } },
        }),
      ),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ nextBefore }) => nextBefore ?? undefined,
    select: ({ pages }) => pages.flatMap(({ deliveries }) => deliveries),
    meta: refetchOn("webhook_delivery."),
    ...asOfOptions(at),
  });
}

export const eventTypesQuery = queryOptions({
  queryKey: ["event-types"],
  queryFn: async () => (await call(api.GET("/api/event-types"))).types,
});

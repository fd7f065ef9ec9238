import { queryOptions, type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { queryClient, refetchOn, refresh } from "~/lib/api/queries";

/** No event is recorded when the gateway goes up or down, so this and `backendsQuery` poll the server's last probe. */
export const connectionQuery = queryOptions({
  queryKey: ["connection"],
  queryFn: () => call(api.GET("/api/connection-status")),
  refetchInterval: (query) => (query.state.data?.chatReady ? 30_000 : 3000),
  meta: refetchOn("settings.", "config.", "gateway.st", "run.failed", "run.interrupted"),
});

export type Backend = Schemas["Backend"];

export const DEFAULT_BACKEND = "gateway";

export const backendsQuery = queryOptions({
  queryKey: ["backends"],
  queryFn: async () => (await call(api.GET("/api/backends"))).backends.filter(({ reason }) => reason !== "disabled"),
  // An ACP agent reports its models and modes only after it has started, so poll faster if there is one.
  refetchInterval: (query) =>
    query.state.data?.every(({ kind, selectable, reason }) => kind !== "acp" && (selectable || reason === "rejected"))
      ? 30_000
      : 3000,
  meta: refetchOn(
    "backend.",
    "settings.",
    "config.",
    "gateway.st",
    "plugin.",
    "profile.",
    "run.failed",
    "run.interrupted",
  ),
});

export const studioYamlQuery = queryOptions({
  queryKey: ["assistant"],
  queryFn: () => call(api.GET("/api/assistant")),
  refetchInterval: 2000,
  staleTime: 0,
});

export const settingsQuery = queryOptions({
  queryKey: ["settings"],
  queryFn: () => call(api.GET("/api/settings")),
  meta: refetchOn("settings."),
});

export function useReconnect(): UseMutationResult<Schemas["ConnectionStatus"], Error, void> {
  const { t } = useTranslation();
  return useMutation({
    mutationFn: () => call(api.GET("/api/connection-status", { params: { query: { refresh: true } } })),
    onSuccess: (status) => {
      queryClient.setQueryData(connectionQuery.queryKey, status);
      void refresh(backendsQuery.queryKey);
    },
    onError: (error) => reportFailure(t("errors.probe"), error),
  });
}

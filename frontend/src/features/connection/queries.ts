import { queryOptions, type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { reportFailure } from "~/components/Toasts";
import { api, call, type Schemas } from "~/lib/api";
import { following, queryClient, refresh } from "~/lib/queries";

/** The gateway comes and goes without an event, so this and the backends poll the server's last probe. */
export const connectionQuery = queryOptions({
  queryKey: ["connection"],
  queryFn: () => call(api.GET("/api/connection-status")),
  refetchInterval: (query) => (query.state.data?.chatReady ? 30_000 : 3000),
  meta: following("settings.", "config.", "gateway.st", "run.failed", "run.interrupted"),
});

export type Backend = Schemas["Backend"];

export const DEFAULT_BACKEND = "gateway";

export const backendsQuery = queryOptions({
  queryKey: ["backends"],
  queryFn: async () => (await call(api.GET("/api/backends"))).backends.filter(({ reason }) => reason !== "disabled"),
  // An ACP agent tells what it offers once it has started.
  refetchInterval: (query) =>
    query.state.data?.every(({ kind, selectable, reason }) => kind !== "acp" && (selectable || reason === "rejected"))
      ? 30_000
      : 3000,
  meta: following("backend.", "settings.", "config.", "gateway.st", "profile.", "run.failed", "run.interrupted"),
});

export const assistantQuery = queryOptions({
  queryKey: ["assistant"],
  queryFn: () => call(api.GET("/api/assistant")),
  refetchInterval: 2000,
  staleTime: 0,
});

export const settingsQuery = queryOptions({
  queryKey: ["settings"],
  queryFn: () => call(api.GET("/api/settings")),
  meta: following("settings."),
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

import { queryOptions, type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { reportFailure } from "~/components/Toasts";
import { api, call, type Schemas } from "~/lib/api";
import { following, queryClient } from "~/lib/queries";

/** The gateway comes and goes without an event, so this one query polls the server's last probe. */
export const connectionQuery = queryOptions({
  queryKey: ["connection"],
  queryFn: () => call(api.GET("/api/connection-status")),
  refetchInterval: (query) => (query.state.data?.chatReady ? 30_000 : 3000),
  meta: following("settings.", "run.failed", "run.interrupted"),
});

/** `backend` tells apart the backends that the list may have come from. */
export function modelsQuery(backend: string | undefined) {
  return queryOptions({
    queryKey: ["models", backend],
    queryFn: () => call(api.GET("/api/models")),
    enabled: !!backend,
  });
}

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
      void queryClient.invalidateQueries({ queryKey: ["models"] });
    },
    onError: (error) => reportFailure(t("errors.probe"), error),
  });
}

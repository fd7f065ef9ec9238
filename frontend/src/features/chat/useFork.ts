import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";

/** Forks a session, and goes to the fork. */
export function useFork(key: string): UseMutationResult<Schemas["Forked"], Error, Schemas["NewFork"]> {
  const { t } = useTranslation();
  const navigate = useNavigate();
  return useMutation({
    mutationFn: (body) => call(api.POST("/api/sessions/{key}/fork", { params: { path: { key } }, body })),
    onSuccess: ({ sessionKey }) =>
      navigate({ to: "/chat/$sessionKey", params: { sessionKey }, search: { at: undefined } }),
    onError: (error) => reportFailure(t("forks.failed"), error),
  });
}

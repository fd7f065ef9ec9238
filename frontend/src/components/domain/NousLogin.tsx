import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";

/** Signs in to Nous Portal with a device code that the user enters there. */
export function NousLogin({ profile, signedIn }: { profile?: string; signedIn: boolean }): ReactNode {
  const { t } = useTranslation();

  const begin = useMutation({
    mutationFn: () => call(api.POST("/api/oauth/device-code", { body: { provider: "nous" } })),
  });

  const {
    device_code: code,
    user_code: shown,
    verification_uri: page,
    verification_uri_complete: filled,
    interval,
  } = begin.data ?? {};

  const poll = useQuery({
    queryKey: ["sign-in", code],
    queryFn: () =>
      call(
        api.POST("/api/oauth/poll-token", {
          params: { query: { profile } },
          body: { provider: "nous", deviceCode: String(code) },
        }),
      ),
    enabled: ({ state }) => !!code && (state.data?.status ?? "pending") === "pending",
    refetchInterval: Math.max(Number(interval) || 5, 1) * 1000,
    refetchIntervalInBackground: true,
  });

  const link = String(filled ?? page);

  return (
    <div className="flex flex-wrap items-center gap-3">
      {signedIn && <span className="text-success">{t("providers.signedIn")}</span>}
      {poll.data?.status === "pending" ? (
        <p role="status">
          <a
            href={/^https?:/.test(link) ? link : undefined}
            target="_blank"
            rel="noreferrer"
            className="text-link underline"
          >
            {t("providers.enterCode")}
          </a>{" "}
          <code className="font-semibold">{String(shown)}</code>
        </p>
      ) : (
        <Button disabled={begin.isPending} onClick={() => begin.mutate()}>
          {t("providers.signIn")}
        </Button>
      )}
      <FormError>
        {(begin.error ?? poll.error ?? (poll.data?.status === "error" ? poll.data : undefined))?.message}
      </FormError>
    </div>
  );
}

import { useMutation } from "@tanstack/react-query";
import { Navigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import { SignedInWarning } from "~/features/access/SignedInWarning";
import { SignInFailure } from "~/features/access/SignInFailure";
import { SignInFrame } from "~/features/access/SignInFrame";
import { useLinkCode } from "~/features/access/useLinkCode";
import { api, call, hasStatus, studioUrl } from "~/lib/api/client";

/** It waits for a tap, because the link works once and a scanner's preview would otherwise use it up. */
export function PhoneSignInPage(): ReactNode {
  const { t } = useTranslation();
  const code = useLinkCode();
  const signIn = useMutation({
    mutationFn: (code: string) => call(api.POST("/api/auth/link", { body: { code } })),
    onSuccess: () => location.replace(studioUrl("inbox")),
  });
  const error = signIn.variables === code ? signIn.error : null;

  if (!code) return <Navigate to="/" replace />;
  if (hasStatus(error, 404)) return <SignInFailure reason={t("signIn.spentPhoneLink")} />;

  return (
    <SignInFrame lead={t("signIn.phoneLead")}>
      <SignedInWarning />
      <Button
        ignoreDoubleClick
        variant="primary"
        autoFocus
        disabled={signIn.isPending || signIn.isSuccess}
        onClick={() => signIn.mutate(code)}
      >
        {t("signIn.onThisDevice")}
      </Button>
      <div className="min-h-10">
        <FormError>{error?.message}</FormError>
      </div>
    </SignInFrame>
  );
}

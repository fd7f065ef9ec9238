import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormError, Labelled, submitHandler, TextField } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { SignedInWarning } from "~/features/access/SignedInWarning";
import { SignInFailure } from "~/features/access/SignInFailure";
import { SignInFrame } from "~/features/access/SignInFrame";
import { useLinkCode } from "~/features/access/useLinkCode";
import { api, call, hasStatus, studioUrl } from "~/lib/api/client";

/** Where someone chooses a password, whether it is their first or replaces one that they have forgotten. */
export function InvitationPage(): ReactNode {
  const { t } = useTranslation();
  const code = useLinkCode();
  const invitation = useQuery({
    queryKey: ["invitation", code],
    queryFn: () => call(api.POST("/api/auth/invitation", { body: { code } })),
  });
  const accept = useMutation({
    mutationFn: async (field: (name: string) => string) => {
      if (field("password") !== field("repeat")) throw new Error(t("security.mismatch"));
      await call(api.POST("/api/auth/invitation/accept", { body: { code, password: field("password") } }));
    },
    onSuccess: () => location.replace(studioUrl("inbox")),
  });

  if (hasStatus(invitation.error, 404)) return <SignInFailure reason={t("signIn.spentInvitation")} />;

  return (
    <SignInFrame lead={invitation.data && t("signIn.choosePassword")}>
      <QueryState query={invitation}>
        {({ name }) => (
          <form onSubmit={submitHandler(accept.mutate)} className="grid grid-cols-1 gap-4">
            <SignedInWarning />
            <Labelled label={t("accounts.name")}>
              <TextField name="name" autoComplete="username" value={name} readOnly />
            </Labelled>
            <Labelled label={t("security.new")}>
              <TextField name="password" type="password" autoComplete="new-password" required minLength={8} autoFocus />
            </Labelled>
            <Labelled label={t("security.repeat")}>
              <TextField name="repeat" type="password" autoComplete="new-password" required />
            </Labelled>
            <Button ignoreDoubleClick type="submit" variant="primary" disabled={accept.isPending || accept.isSuccess}>
              {t("signIn.accept")}
            </Button>
            <div className="min-h-10">
              <FormError>{accept.error?.message}</FormError>
            </div>
          </form>
        )}
      </QueryState>
    </SignInFrame>
  );
}

import { Logout01Icon } from "@hugeicons/core-free-icons";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button, IconButton } from "~/components/ui/Button";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { LOGIN_KEY, refresh } from "~/lib/api/queries";
import { forgetUser } from "~/lib/changeOfUser";
import { draftKeys } from "~/lib/drafts";
import { usePerson } from "~/lib/people";

export function SignOutButton({ iconOnly }: { iconOnly?: boolean }): ReactNode {
  const { t } = useTranslation();
  const { hasPeople } = usePerson();
  const [isAsking, setAsking] = useState(false);
  const label = t("security.logout");

  const signOut = async (): Promise<void> => {
    await call(api.POST("/api/auth/logout"));
    // Someone who is alone keeps their drafts, because nobody else can sign in after them.
    await (hasPeople ? forgetUser() : refresh(LOGIN_KEY));
  };

  const onClick = (): void => {
    if (hasPeople && draftKeys().length > 0) setAsking(true);
    else signOut().catch((error: Error) => reportFailure(t("errors.logout"), error));
  };

  return (
    <>
      {iconOnly ? (
        <IconButton icon={Logout01Icon} label={label} onClick={onClick} />
      ) : (
        <Button icon={Logout01Icon} onClick={onClick}>
          {label}
        </Button>
      )}
      {isAsking && (
        <ConfirmDialog
          label={t("account.signOutAsk")}
          action={label}
          effect={t("account.signOutEffect")}
          run={signOut}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}

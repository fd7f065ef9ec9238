import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormError } from "~/components/ui/Fields";
import { studioUrl } from "~/lib/api/client";
import { SignInFrame } from "./SignInFrame";

export function SignInFailure({ reason, backTo = studioUrl(".") }: { reason: string; backTo?: string }): ReactNode {
  const { t } = useTranslation();
  return (
    <SignInFrame>
      <FormError>{reason}</FormError>
      <a href={backTo} className="justify-self-start text-link underline">
        {t("signIn.toStudio")}
      </a>
    </SignInFrame>
  );
}

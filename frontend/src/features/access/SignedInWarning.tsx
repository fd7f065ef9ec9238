import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { loginQuery, meQuery } from "~/lib/people";

/** A link may be someone else's, and following it would then replace this browser's login. */
export function SignedInWarning(): ReactNode {
  const { t } = useTranslation();
  const isSignedIn = !!useQuery(loginQuery).data?.user;
  const name = useQuery({ ...meQuery, enabled: isSignedIn }).data?.user.name;
  return name && <p className="wrap-anywhere text-warning">{t("signIn.replaces", { name })}</p>;
}

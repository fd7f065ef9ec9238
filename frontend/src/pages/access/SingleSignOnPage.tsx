import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Skeleton } from "~/components/ui/QueryState";
import { SignInFailure } from "~/features/access/SignInFailure";
import { SignInFrame } from "~/features/access/SignInFrame";
import { finishSingleSignOn, returnAddress } from "~/features/access/singleSignOn";

/** Where the provider sends the browser back. */
export function SingleSignOnPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const [error, setError] = useState<Error>();
  const hasStarted = useRef(false);

  useEffect(() => {
    // The provider's code works once.
    if (hasStarted.current) return;
    hasStarted.current = true;
    const answer = new URLSearchParams(location.search);
    void navigate({ to: "/sign-in/callback", search: {}, replace: true });
    finishSingleSignOn(answer).then(() => location.replace(returnAddress()), setError);
  }, [navigate]);

  if (error) return <SignInFailure reason={error.message} backTo={returnAddress()} />;
  return (
    <SignInFrame lead={t("signIn.finishing")}>
      <Skeleton />
    </SignInFrame>
  );
}

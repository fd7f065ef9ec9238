import { FingerPrintIcon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { CopyableText } from "~/components/ui/CopyableText";
import { FormError, submitHandler, TextField } from "~/components/ui/Fields";
import { api, call, hasStatus, type Schemas } from "~/lib/api/client";
import { LOGIN_KEY, refresh } from "~/lib/api/queries";
import { passkeyObstacle, signInWithPasskey } from "./passkeys";
import { SignInFrame } from "./SignInFrame";
import { startSingleSignOn } from "./singleSignOn";

const LINK_COMMAND = "hermes-studio token --link";
/** Read when the app loads, because the router drops the hash when it redirects to the first screen. */
let cameByUsedLink = location.hash === "#spent-link";

export function LoginScreen({ login }: { login: Schemas["LoginState"] }): ReactNode {
  const { t } = useTranslation();
  const { usesToken, hasPeople, singleSignOn } = login;
  const asksForToken = usesToken && !hasPeople;

  const attempt = useMutation({
    mutationFn: (signIn: () => Promise<unknown>) => signIn(),
    onSuccess: () => {
      cameByUsedLink = false;
      return refresh(LOGIN_KEY);
    },
  });

  let problem = attempt.error?.message;
  if (hasStatus(attempt.error, 401)) problem = t(asksForToken ? "login.wrongToken" : "login.wrong");
  if (hasStatus(attempt.error, 401) && hasPeople) problem = t("signIn.wrong");
  if (hasStatus(attempt.error, 429)) problem = t("login.tooMany");

  const submit = (field: (name: string) => string): void => {
    const name = field("name").trim() || undefined;
    const isToken = usesToken && !name;
    const password = isToken ? field("password").trim() : field("password");
    const code = isToken && /\?token=\S+/.exec(password);
    if (code) location.assign(new URL(code[0], document.baseURI));
    else attempt.mutate(() => call(api.POST("/api/auth", { body: { name, password } })));
  };

  const secretName = t(asksForToken ? "login.token" : "login.password");
  const leadWhenAlone = usesToken ? "login.linkLead" : "login.lead";

  return (
    <SignInFrame lead={t(hasPeople ? "signIn.lead" : leadWhenAlone)}>
      {cameByUsedLink && <FormError>{t("login.spentLink")}</FormError>}
      {asksForToken && (
        <>
          <CopyableText text={LINK_COMMAND} label={t("login.copyCommand")} />
          <p className="text-muted">{t("login.tokenLead")}</p>
        </>
      )}
      <form onSubmit={submitHandler(submit)} className="grid grid-cols-1 gap-4">
        {hasPeople && (
          <TextField
            name="name"
            autoComplete="username"
            autoCapitalize="none"
            spellCheck={false}
            aria-label={t("accounts.name")}
            placeholder={t("accounts.name")}
            autoFocus
          />
        )}
        <TextField
          name="password"
          type="password"
          autoComplete="current-password"
          aria-label={secretName}
          placeholder={secretName}
          required
          autoFocus={!hasPeople}
        />
        <Button ignoreDoubleClick type="submit" variant="primary" disabled={attempt.isPending}>
          {t("login.submit")}
        </Button>
      </form>
      <div className="grid grid-cols-1 gap-2 empty:hidden">
        {singleSignOn && (
          <Button disabled={attempt.isPending} onClick={() => attempt.mutate(() => startSingleSignOn({ link: false }))}>
            <span className="truncate">{t("signIn.withProvider", { provider: singleSignOn })}</span>
          </Button>
        )}
        {!passkeyObstacle() && (
          <Button icon={FingerPrintIcon} disabled={attempt.isPending} onClick={() => attempt.mutate(signInWithPasskey)}>
            {t("signIn.withPasskey")}
          </Button>
        )}
      </div>
      <div className="min-h-10">
        <FormError>{problem}</FormError>
      </div>
      {hasPeople && (
        <p className="text-muted text-xs">
          {usesToken ? t("signIn.ownerByLink", { command: LINK_COMMAND }) : t("signIn.ownerByPassword")}
        </p>
      )}
    </SignInFrame>
  );
}

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { CopyButton } from "~/components/ui/CopyButton";
import { FormError, submitHandler, TextField } from "~/components/ui/Fields";
import { api, call, hasStatus } from "~/lib/api/client";
import { LOGIN_KEY, refresh } from "~/lib/api/queries";

const LINK_COMMAND = "hermes-studio token --link";
/** Read when the app loads, because the router drops the hash when it redirects to the first screen. */
let cameByUsedLink = location.hash === "#spent-link";

export function LoginScreen({ usesToken }: { usesToken?: boolean }): ReactNode {
  const { t } = useTranslation();

  const login = useMutation({
    mutationFn: (password: string) =>
      call(api.POST("/api/auth", { body: { password: usesToken ? password.trim() : password } })),
    onSuccess: () => {
      cameByUsedLink = false;
      return refresh(LOGIN_KEY);
    },
  });

  let problem = login.error?.message;
  if (hasStatus(login.error, 401)) problem = t(usesToken ? "login.wrongToken" : "login.wrong");
  if (hasStatus(login.error, 429)) problem = t("login.tooMany");

  const submit = (typed: string): void => {
    const code = usesToken && /\?token=\S+/.exec(typed);
    if (code) location.assign(new URL(code[0], document.baseURI));
    else login.mutate(typed);
  };

  const name = t(usesToken ? "login.token" : "login.password");

  return (
    <main className="grid h-full place-items-center p-4">
      <form onSubmit={submitHandler((field) => submit(field("password")))} className="grid w-full max-w-xs gap-4">
        <img src="icon.svg" alt="" className="size-12" />
        <div>
          <h1 className="font-heading font-semibold text-xl">{t("product")}</h1>
          <p className="text-muted">{t(usesToken ? "login.linkLead" : "login.lead")}</p>
        </div>
        {usesToken && (
          <>
            {cameByUsedLink && <FormError>{t("login.spentLink")}</FormError>}
            <div className="flex items-center justify-between rounded-lg border border-line-subtle py-1 pr-1 pl-3">
              <code className="font-mono text-xs">{LINK_COMMAND}</code>
              <CopyButton text={LINK_COMMAND} label={t("login.copyCommand")} />
            </div>
            <p className="text-muted">{t("login.tokenLead")}</p>
          </>
        )}
        <TextField
          name="password"
          type="password"
          autoComplete="current-password"
          aria-label={name}
          placeholder={name}
          required
          autoFocus
        />
        <Button type="submit" variant="primary" disabled={login.isPending}>
          {t("login.submit")}
        </Button>
        <div className="min-h-10">
          <FormError>{problem}</FormError>
        </div>
      </form>
    </main>
  );
}

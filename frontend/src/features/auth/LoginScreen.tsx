import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { FormError, submitting, TextField } from "~/components/Fields";
import { api, call, hasStatus } from "~/lib/api";
import { LOGIN_KEY, refresh } from "~/lib/queries";

export function LoginScreen(): ReactNode {
  const { t } = useTranslation();
  const login = useMutation({
    mutationFn: (password: string) => call(api.POST("/api/auth", { body: { password } })),
    onSuccess: () => refresh(LOGIN_KEY),
  });
  const problem = hasStatus(login.error, 401)
    ? t("login.wrong")
    : hasStatus(login.error, 429)
      ? t("login.tooMany")
      : login.error?.message;

  return (
    <main className="grid h-full place-items-center p-4">
      <form onSubmit={submitting((field) => login.mutate(field("password")))} className="grid w-full max-w-xs gap-4">
        <img src="icon.svg" alt="" className="size-12" />
        <div>
          <h1 className="font-heading font-semibold text-xl">{t("product")}</h1>
          <p className="text-muted">{t("login.lead")}</p>
        </div>
        <TextField
          name="password"
          type="password"
          autoComplete="current-password"
          aria-label={t("login.password")}
          placeholder={t("login.password")}
          required
          autoFocus
        />
        <Button type="submit" look="primary" disabled={login.isPending}>
          {t("login.submit")}
        </Button>
        <div className="min-h-10">
          <FormError>{problem}</FormError>
        </div>
      </form>
    </main>
  );
}

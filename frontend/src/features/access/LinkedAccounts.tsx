import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { CopyableText } from "~/components/ui/CopyableText";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { ShownOnceDialog } from "~/components/ui/ShownOnceDialog";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatTime } from "~/lib/format";
import { loginQuery, usePerson } from "~/lib/people";
import { IdentityRow } from "./IdentityRow";
import { identitiesQuery } from "./queries";
import { startSingleSignOn } from "./singleSignOn";

function LinkProviderRow({ provider }: { provider: string }): ReactNode {
  const { t } = useTranslation();
  const link = useMutation({
    mutationFn: () => startSingleSignOn({ link: true }),
    onError: (error) => reportFailure(t("linkedAccounts.failed"), error),
  });
  return (
    <SettingsRow label={provider} description={t("linkedAccounts.providerDetail")}>
      <Button
        aria-label={t("linkedAccounts.linkNamed", { provider })}
        disabled={link.isPending}
        onClick={() => link.mutate()}
      >
        {t("linkedAccounts.link")}
      </Button>
    </SettingsRow>
  );
}

function LinkBotRow(): ReactNode {
  const { t } = useTranslation();
  const { data, isPending, mutate, reset } = useMutation({
    mutationFn: () => call(api.POST("/api/me/bot-code")),
    onError: (error) => reportFailure(t("linkedAccounts.failed"), error),
  });
  return (
    <SettingsRow label={t("linkedAccounts.bots")} description={t("linkedAccounts.botsDetail")}>
      <Button disabled={isPending} onClick={() => mutate()}>
        {t("linkedAccounts.getCode")}
      </Button>
      {data && (
        <ShownOnceDialog
          label={t("linkedAccounts.codeTitle")}
          lead={t("linkedAccounts.inTelegram", { time: formatTime(data.expiresAt) })}
          secret={`/link ${data.code}`}
          copyLabel={t("linkedAccounts.copyFor", { service: "Telegram" })}
          onClose={reset}
        >
          <p className="text-muted">{t("linkedAccounts.inDiscord")}</p>
          <CopyableText text={`!link ${data.code}`} label={t("linkedAccounts.copyFor", { service: "Discord" })} />
        </ShownOnceDialog>
      )}
    </SettingsRow>
  );
}

export function LinkedAccounts(): ReactNode {
  const { t } = useTranslation();
  const { hasPeople, canAct } = usePerson();
  const provider = useQuery(loginQuery).data?.singleSignOn;
  const query = useQuery({ ...identitiesQuery, select: (all) => all.filter(({ kind }) => kind !== "passkey") });
  // A bot already acts as someone who is alone, and does nothing for a viewer.
  const canLinkBot = hasPeople && canAct;
  if (!provider && !canLinkBot && !query.data?.length) return null;

  const nameOf = ({ kind, label }: Schemas["Identity"]): string => {
    const service = kind === "telegram" ? "Telegram" : "Discord";
    return `${kind === "oidc" ? (provider ?? t("linkedAccounts.singleSignOn")) : service}: ${label}`;
  };
  const isBot = ({ kind }: Schemas["Identity"]): boolean => kind !== "oidc";

  return (
    <section aria-label={t("linkedAccounts.title")}>
      <SectionHeader title={t("linkedAccounts.title")} />
      <Card padding="none">
        <QueryState query={query}>
          {(linked) => (
            <>
              {linked.map((one) => (
                <IdentityRow key={one.id} identity={one} name={nameOf(one)} />
              ))}
              {provider && linked.every(isBot) && <LinkProviderRow provider={provider} />}
              {/* The key closes the code's dialog once the bot has linked an account. */}
              {canLinkBot && <LinkBotRow key={linked.filter(isBot).length} />}
            </>
          )}
        </QueryState>
      </Card>
    </section>
  );
}

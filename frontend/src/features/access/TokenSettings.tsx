import { Add01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { ShownOnceDialog } from "~/components/ui/ShownOnceDialog";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatTimeOrDate } from "~/lib/format";
import { tokensQuery } from "./queries";
import { TokenDialog } from "./TokenDialog";

function TokenRow({ token }: { token: Schemas["ApiToken"] }): ReactNode {
  const { t } = useTranslation();
  const [isRevoking, setRevoking] = useState(false);
  const { id, name, scopes, expiresAt, lastUsedAt, works } = token;
  const facts = [
    scopes.join(", "),
    works && (lastUsedAt ? t("account.lastUsed", { when: formatTimeOrDate(lastUsedAt) }) : t("tokens.unused")),
    works && (expiresAt ? t("tokens.expires", { when: formatTimeOrDate(expiresAt) }) : t("tokens.noExpiry")),
  ];
  const hasExpired = !!expiresAt && expiresAt <= Date.now();

  return (
    <SettingsRow label={name} description={facts.filter(Boolean).join(" · ")}>
      {!works && <StatusBadge tone="idle">{t(hasExpired ? "tokens.expired" : "tokens.invalid")}</StatusBadge>}
      <Button aria-label={t("account.revokeNamed", { name })} onClick={() => setRevoking(true)}>
        {t("account.revoke")}
      </Button>
      {isRevoking && (
        <ConfirmDialog
          label={t("account.revokeAsk", { name })}
          action={t("account.revoke")}
          effect={t("tokens.revokeEffect")}
          run={() => call(api.DELETE("/api/tokens/{id}", { params: { path: { id } } }))}
          onClose={() => setRevoking(false)}
        />
      )}
    </SettingsRow>
  );
}

export function TokenSettings(): ReactNode {
  const { t } = useTranslation();
  const [isAdding, setAdding] = useState(false);
  const [made, setMade] = useState<string>();

  const add = (
    <Button icon={Add01Icon} onClick={() => setAdding(true)}>
      {t("tokens.new")}
    </Button>
  );

  return (
    <section aria-label={t("tokens.title")}>
      <SectionHeader title={t("tokens.title")} subtitle={t("tokens.lead")} action={add} />
      <Card padding="none">
        <QueryState query={useQuery(tokensQuery)}>
          {(tokens) =>
            tokens.length > 0 ? (
              <ShowMoreList items={tokens}>{(token) => <TokenRow key={token.id} token={token} />}</ShowMoreList>
            ) : (
              <p className="px-4 py-3 text-muted">{t("tokens.none")}</p>
            )
          }
        </QueryState>
      </Card>
      {isAdding && <TokenDialog onMade={setMade} onClose={() => setAdding(false)} />}
      {made && (
        <ShownOnceDialog
          label={t("tokens.made")}
          lead={t("tokens.madeDetail")}
          secret={made}
          copyLabel={t("tokens.copy")}
          onClose={() => setMade(undefined)}
        />
      )}
    </section>
  );
}

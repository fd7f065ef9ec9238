import { Delete02Icon, Download01Icon, PlayIcon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { Disclosure } from "~/components/ui/Disclosure";
import { MenuButton } from "~/components/ui/Menu";
import { AuditFilters } from "~/features/audit/AuditFilters";
import { AuditReplay } from "~/features/audit/AuditReplay";
import { AuditTrail } from "~/features/audit/AuditTrail";
import { HashChainStatus } from "~/features/audit/HashChainStatus";
import { Receipts } from "~/features/audit/Receipts";
import { RedactDialog } from "~/features/audit/RedactDialog";
import { sessionsQuery, titleOf } from "~/features/sessions/queries";
import { studioUrl } from "~/lib/api/client";
import { usePerson } from "~/lib/people";

export function AuditPage(): ReactNode {
  const { t, i18n } = useTranslation();
  const { isAdmin } = usePerson();
  const navigate = useNavigate({ from: "/audit" });
  const { types, session, since, until } = useSearch({ from: "/audit" });
  // What is searched for may be a secret, so it stays out of the address.
  const [q, setQ] = useState<string>();
  const [replaying, setReplaying] = useState(false);
  const [redacting, setRedacting] = useState(false);
  const filter = { types, sessionKey: session, since, until, q };
  const sessions = useInfiniteQuery(sessionsQuery()).data?.map((one) => ({ key: one.key, title: titleOf(one) })) ?? [];

  const download = (format: string): void => {
    const given = Object.entries({ ...filter, format, lang: i18n.language }).filter(([, value]) => value !== undefined);
    location.assign(
      studioUrl(`api/audit/export?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`),
    );
  };

  const more = [
    { label: t("audit.exportCsv"), icon: Download01Icon, run: () => download("csv") },
    { label: t("audit.exportJsonl"), icon: Download01Icon, run: () => download("jsonl") },
    ...(isAdmin ? [{ label: t("audit.redact"), icon: Delete02Icon, danger: true, run: () => setRedacting(true) }] : []),
  ];

  const actions = (
    <>
      <Button icon={replaying ? undefined : PlayIcon} onClick={() => setReplaying(!replaying)}>
        {t(replaying ? "audit.toList" : "audit.replay")}
      </Button>
      <MenuButton label={t("audit.more")} actions={more} />
    </>
  );

  return (
    <Page actions={actions}>
      <div className="grid grid-cols-1 gap-4">
        {isAdmin && <HashChainStatus />}
        <AuditFilters
          filter={filter}
          sessions={sessions}
          onChange={(change) => {
            const { q: text, sessionKey, ...rest } = { ...filter, ...change };
            setQ(text);
            void navigate({ search: { ...rest, session: sessionKey }, replace: true });
          }}
        />
        <Disclosure summary={t("receipts.title")} className="rounded-lg border border-line-subtle">
          <Receipts since={since} until={until} />
        </Disclosure>
        {replaying ? (
          <AuditReplay key={JSON.stringify(filter)} filter={filter} />
        ) : (
          <AuditTrail filter={filter} isFiltered={Object.values(filter).some(Boolean)} />
        )}
      </div>
      {redacting && <RedactDialog onClose={() => setRedacting(false)} />}
    </Page>
  );
}

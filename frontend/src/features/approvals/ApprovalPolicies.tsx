import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/ui/Card";
import { SectionHeader } from "~/components/ui/SectionHeader";
import type { Schemas } from "~/lib/api/client";

function BackendPolicy({
  backend: { id, kind, selectable, capabilities, approvalPolicy, missing, confinement },
}: {
  backend: Schemas["Backend"];
}): ReactNode {
  const { t } = useTranslation();
  const mode = approvalPolicy?.mode ?? "unknown";

  const line = (title: string, text: string): ReactNode => (
    <p>
      <span className="mr-2 font-medium">{title}</span>
      <span className="text-muted">{text}</span>
    </p>
  );

  const details = (
    <>
      <p className={mode === "manual" ? undefined : "font-medium text-warning"}>{t(`policy.modes.${mode}`)}</p>
      {mode !== "off" && line(t("policy.asks"), t("policy.asksDetail"))}
      {mode !== "off" && line(t("policy.silent"), t("policy.silentDetail"))}
      {!!approvalPolicy?.allowlist.length && line(t("policy.allowlist"), approvalPolicy.allowlist.join(", "))}
    </>
  );

  const atTheGate = (
    <>
      <p>{t("policy.byMode", { mode: t(`modes.names.${confinement}`) })}</p>
      {line(t("policy.asks"), t(capabilities.sandbox ? "policy.asksInSandbox" : "policy.asksWithoutSandbox"))}
      {line(t("policy.silent"), t(capabilities.sandbox ? "policy.silentInSandbox" : "policy.silentWithoutSandbox"))}
      {(mode === "smart" || mode === "off") && line(t("policy.inFull"), t(`policy.short.${mode}`))}
      {!!approvalPolicy?.allowlist.length && line(t("policy.allowlistInFull"), approvalPolicy.allowlist.join(", "))}
      <Link to="/settings/$section" params={{ section: "sandbox" }} className="justify-self-start text-link underline">
        {t("modes.openSettings")}
      </Link>
    </>
  );

  const noApprovalsReason =
    missing.length > 0
      ? t("backends.missing", { features: missing.join(", ") })
      : t(selectable ? "policy.noTools" : "policy.away");

  const withoutGate = capabilities.approvals ? details : <p className="text-muted">{noApprovalsReason}</p>;
  const serverPolicy = capabilities.gate ? atTheGate : withoutGate;

  return (
    <div className="wrap-anywhere grid gap-2 border-line-subtle border-t p-4 first:border-t-0">
      <h3 className="font-mono font-semibold">{id}</h3>
      {kind === "server" ? serverPolicy : <p>{t(`policy.modes.${kind}`)}</p>}
    </div>
  );
}

/** Which actions each backend asks about, and which it does not. */
export function ApprovalPolicies({ backends }: { backends: Schemas["Backend"][] }): ReactNode {
  const { t } = useTranslation();
  return (
    <section>
      <SectionHeader title={t("policy.title")} />
      <Card padding="none">
        {backends.map((backend) => (
          <BackendPolicy key={backend.id} backend={backend} />
        ))}
      </Card>
    </section>
  );
}

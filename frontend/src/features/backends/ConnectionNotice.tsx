import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { Notice } from "~/components/ui/Notice";
import { isConnected } from "~/lib/live";
import type { Confinement } from "~/lib/modes";
import { useStore } from "~/lib/store";
import { type Backend, connectionQuery, DEFAULT_BACKEND, useReconnect } from "./queries";

/** Warns when the backend cannot answer, or when it asks for fewer approvals than the user may expect. */
export function ConnectionNotice({
  backend,
  confinement,
}: {
  backend: Backend | undefined;
  confinement?: Confinement;
}): ReactNode {
  const { t } = useTranslation();
  const status = useQuery(connectionQuery).data;
  const reconnect = useReconnect();
  const navigate = useNavigate();
  if (!useStore(isConnected)) {
    return <Notice tone="info" title={t("connection.offline")} detail={t("connection.offlineDetail")} />;
  }
  if (!backend) return null;

  const isDefault = backend.id === DEFAULT_BACKEND;
  if (backend.reason || (isDefault && status?.chatReady && !status.modelConfigured)) {
    const actions = (
      <AdminsOnly>
        {isDefault && backend.reason !== "key_refused" && (
          <Button
            variant="primary"
            onClick={() => navigate({ to: "/settings/$section", params: { section: "gateway" } })}
          >
            {t("setup.title")}
          </Button>
        )}
        <Button
          onClick={() =>
            backend.kind === "server"
              ? navigate({ to: "/settings" })
              : navigate({ to: "/settings/$section", params: { section: "agents" } })
          }
        >
          {t("places.settings")}
        </Button>
        {isDefault && (
          <Button onClick={() => reconnect.mutate()} disabled={reconnect.isPending}>
            {t("connection.retry")}
          </Button>
        )}
      </AdminsOnly>
    );
    return (
      <Notice
        tone="error"
        title={t(backend.reason ? `causes.${backend.reason}` : "connection.noModel")}
        detail={backend.reasonLabel}
        actions={actions}
      />
    );
  }

  const approvalWarning = (): string | undefined => {
    if (backend.kind === "command_line") return t("policy.short.command_line");
    if (backend.missing.length > 0) return t("backends.missing", { features: backend.missing.join(", ") });
    // In the other modes Studio decides what asks, whatever Hermes's own settings are.
    if (confinement !== "full" && confinement !== "unconfined") return undefined;
    const mode = backend.approvalPolicy?.mode;
    return mode && mode !== "manual" ? t(`policy.short.${mode}`) : undefined;
  };

  const warning = approvalWarning();

  return (
    warning && (
      <Link to="/settings/$section" params={{ section: "rules" }} className="px-2 text-warning text-xs hover:underline">
        {warning}
      </Link>
    )
  );
}

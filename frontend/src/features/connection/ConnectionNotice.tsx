import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Notice } from "~/components/Notice";
import { isLive } from "~/lib/live";
import { useStore } from "~/lib/store";
import { type Backend, connectionQuery, DEFAULT_BACKEND, useReconnect } from "./queries";

/** Says so when a message could not be answered just now, or would be answered with less care than the user may think. */
export function ConnectionNotice({ backend }: { backend: Backend | undefined }): ReactNode {
  const { t } = useTranslation();
  const [status, reconnect, navigate] = [useQuery(connectionQuery).data, useReconnect(), useNavigate()];
  if (!useStore(isLive))
    return <Notice tone="info" title={t("connection.offline")} detail={t("connection.offlineDetail")} />;
  if (!backend) return null;

  const isDefault = backend.id === DEFAULT_BACKEND;
  if (backend.reason || (isDefault && status?.chatReady && !status.modelConfigured)) {
    const actions = (
      <>
        {isDefault && backend.reason !== "key_refused" && (
          <Button look="primary" onClick={() => navigate({ to: "/settings/$section", params: { section: "gateway" } })}>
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
          {t("screens.settings")}
        </Button>
        {isDefault && (
          <Button onClick={() => reconnect.mutate()} disabled={reconnect.isPending}>
            {t("connection.retry")}
          </Button>
        )}
      </>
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
  const mode = backend.approvalPolicy?.mode;
  const warning =
    backend.kind === "command_line"
      ? t("policy.short.command_line")
      : backend.missing.length > 0
        ? t("backends.missing", { features: backend.missing.join(", ") })
        : mode && mode !== "manual" && t(`policy.short.${mode}`);
  return (
    warning && (
      <Link to="/approvals" className="px-2 text-warning text-xs hover:underline">
        {warning}
      </Link>
    )
  );
}

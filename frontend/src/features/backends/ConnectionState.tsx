import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusDot } from "~/components/ui/StatusBadge";
import { isConnected } from "~/lib/live";
import { useStore } from "~/lib/store";
import { connectionQuery } from "./queries";

export const MODE_TONES = { "enhanced-hermes": "complete", portable: "warning", disconnected: "error" } as const;

/** The backend, in a few words for the status line. */
export function ConnectionState(): ReactNode {
  const { t } = useTranslation();
  const status = useQuery(connectionQuery).data;
  const live = useStore(isConnected);
  const backendTone = status ? MODE_TONES[status.chatMode] : "idle";
  const backendText = status ? t(`connection.modes.${status.chatMode}`) : t("common.loading");
  return (
    <Link to="/settings" className="flex min-h-6 min-w-0 items-center gap-2 hover:text-text">
      <StatusDot tone={live ? backendTone : "error"} />
      <span className="truncate">{live ? backendText : t("connection.offline")}</span>
      {live && status?.chatReady && <span className="truncate font-mono max-sm:hidden">{status.activeModel}</span>}
    </Link>
  );
}

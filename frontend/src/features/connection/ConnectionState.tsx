import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { StatusDot } from "~/components/StatusBadge";
import { isLive } from "~/lib/live";
import { useStore } from "~/lib/store";
import { connectionQuery } from "./queries";

export const MODE_TONES = { "enhanced-hermes": "complete", portable: "warning", disconnected: "error" } as const;

/** The backend, in a few words for the status line. */
export function ConnectionState(): ReactNode {
  const { t } = useTranslation();
  const [status, live] = [useQuery(connectionQuery).data, useStore(isLive)];
  return (
    <Link to="/settings" className="flex min-h-6 min-w-0 items-center gap-2 hover:text-text">
      <StatusDot tone={live ? (status ? MODE_TONES[status.chatMode] : "idle") : "error"} />
      <span className="truncate">
        {live ? (status ? t(`connection.modes.${status.chatMode}`) : t("common.loading")) : t("connection.offline")}
      </span>
      {live && status?.chatReady && <span className="truncate font-mono max-sm:hidden">{status.activeModel}</span>}
    </Link>
  );
}

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { api, call } from "~/lib/api/client";

/** CPU, memory and disk use, in the status line. */
export function MachineLoad(): ReactNode {
  const { t } = useTranslation();
  const load = useQuery({
    queryKey: ["machine"],
    queryFn: () => call(api.GET("/api/system-health")),
    refetchInterval: 10_000,
  }).data;
  if (!load) return null;
  const figures = { cpu: load.cpu.loadPercent, memory: load.memory.usedPercent, disk: load.disk?.usedPercent ?? "–" };
  return <span className="truncate tabular-nums">{t("preferences.load", figures)}</span>;
}

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Disclosure } from "~/components/ui/Disclosure";
import { StatusBadge, type Tone } from "~/components/ui/StatusBadge";
import type { Schemas } from "~/lib/api/client";

type Status = Schemas["McpStatus"];

const TONES: Record<Status["state"], Tone> = {
  connected: "complete",
  not_offered: "warning",
  connecting: "active",
  failed: "error",
  disabled: "idle",
  needs_restart: "warning",
  unknown: "idle",
};

export function McpBadge({ status: { state } }: { status: Status }): ReactNode {
  const { t } = useTranslation();
  return <StatusBadge tone={TONES[state]}>{t(`mcp.states.${state}`)}</StatusBadge>;
}

/** An MCP server's error, if it has one, and its tools. */
export function McpDetails({ status: { state, error, tools } }: { status: Status }): ReactNode {
  const { t } = useTranslation();
  return (
    <>
      {error && <p className="text-danger">{error}</p>}
      {(state === "unknown" || state === "not_offered") && <p>{t(`mcp.why.${state}`)}</p>}
      {tools.length > 0 && (
        <Disclosure summary={t("mcp.tools", { number: tools.length })}>
          <ul className="font-mono text-xs leading-5">
            {tools.map((tool) => (
              <li key={tool}>{tool}</li>
            ))}
          </ul>
        </Disclosure>
      )}
    </>
  );
}

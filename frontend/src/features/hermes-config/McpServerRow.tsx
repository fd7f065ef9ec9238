import { Delete02Icon, PencilEdit01Icon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/ui/Button";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { api, call, type Schemas } from "~/lib/api/client";
import type { Server } from "./McpDialog";
import { McpBadge, McpDetails } from "./McpStatus";

function TestResult({ result: { ok, tools, error, log } }: { result: Schemas["McpTested"] }): ReactNode {
  const { t } = useTranslation();
  if (!ok) {
    return (
      <>
        <p className="text-danger">{t("mcp.testFailed", { why: error ?? "" })}</p>
        {log && <pre className="whitespace-pre-wrap text-xs">{log}</pre>}
      </>
    );
  }
  return (
    <>
      <p className="text-text">{t("mcp.tested", { number: tools.length })}</p>
      <ul className="text-xs leading-5">
        {tools.map(({ name, description }) => (
          <li key={name}>
            <code className="text-text">{name}</code> {description}
          </li>
        ))}
      </ul>
    </>
  );
}

interface Props {
  profile?: string;
  server: Server;
  status?: Schemas["McpStatus"];
  onEdit: () => void;
  onRemove: () => void;
}

export function McpServerRow({ profile, server, status, onEdit, onRemove }: Props): ReactNode {
  const { t } = useTranslation();
  const test = useMutation({
    mutationFn: (body: Server) => call(api.POST("/api/mcp/test", { params: { query: { profile } }, body })),
  });
  // A result says nothing about settings that have changed since.
  const isCurrent = test.variables === server;
  const isTesting = isCurrent && test.isPending;

  const description = (
    <>
      <code className="text-xs">{server.url ?? [server.command, ...(server.args ?? [])].join(" ")}</code>
      {status && <McpDetails status={status} />}
      <div aria-live="polite">
        {isCurrent && test.data && <TestResult result={test.data} />}
        {isCurrent && test.error && <p className="text-danger">{test.error.message}</p>}
      </div>
    </>
  );

  return (
    <SettingsRow label={server.name ?? ""} description={description}>
      {status && <McpBadge status={status} />}
      <Button
        aria-label={isTesting ? undefined : t("mcp.testNamed", { name: server.name ?? "" })}
        disabled={isTesting}
        onClick={() => test.mutate(server)}
      >
        {t(isTesting ? "mcp.testing" : "mcp.test")}
      </Button>
      <IconButton icon={PencilEdit01Icon} label={t("editor.edit")} onClick={onEdit} />
      <IconButton icon={Delete02Icon} label={t("common.remove")} onClick={onRemove} />
    </SettingsRow>
  );
}

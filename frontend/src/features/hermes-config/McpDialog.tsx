import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Checkbox, Labelled, TextArea, TextField } from "~/components/ui/Fields";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import type { Schemas } from "~/lib/api/client";

export type Server = Schemas["McpServer"];

const lines = (text: string): string[] => text.split(/\r?\n/).filter((line) => line.trim());

export function McpDialog({
  server,
  takenNames,
  onDone,
  onClose,
}: {
  server: Server;
  takenNames: string[];
  onDone: (server: Server) => void;
  onClose: () => void;
}): ReactNode {
  const { t } = useTranslation();
  const [transport, setTransport] = useState(server.transport ?? "stdio");
  const [sse, setSse] = useState(!!server.sse);
  const [error, setError] = useState<Error>();
  const pairsField = transport === "stdio" ? "env" : "headers";
  const separator = transport === "stdio" ? "=" : ":";

  const submit = (field: (name: string) => string): void => {
    const name = field("name").trim();
    const written = lines(field(pairsField));
    const isTaken = name !== server.name && takenNames.includes(name);
    if (isTaken || written.some((line) => line.indexOf(separator) < 1)) {
      setError(new Error(t(isTaken ? "mcp.taken" : `mcp.fields.${pairsField}`)));
      return;
    }

    const pair = (line: string): [string, string] => [
      line.slice(0, line.indexOf(separator)).trim(),
      line.slice(line.indexOf(separator) + 1).trim(),
    ];

    const seconds = (name: string): number | null => Number(field(name)) || null;

    const transportFields =
      transport === "stdio"
        ? { command: field("command").trim(), args: lines(field("args")) }
        : { url: field("url").trim(), sse };

    // An `auth` value that is not a string was written by hand in the file, and is kept as it is.
    const auth = server.auth && typeof server.auth !== "string" ? server.auth : field("auth").trim() || null;
    onDone({
      name,
      transport,
      ...transportFields,
      [pairsField]: Object.fromEntries(written.map(pair)),
      timeout: seconds("timeout"),
      connectTimeout: seconds("connectTimeout"),
      auth,
    });
  };

  const text = (name: "name" | "command" | "url"): ReactNode => (
    <Labelled key={name} label={t(`mcp.fields.${name}`)}>
      <TextField name={name} required className="font-mono" defaultValue={server[name] ?? ""} />
    </Labelled>
  );

  const area = (name: "args" | "env" | "headers", items: string[]): ReactNode => (
    <Labelled key={name} label={t(`mcp.fields.${name}`)}>
      <TextArea name={name} rows={3} className="font-mono" defaultValue={items.join("\n")} />
    </Labelled>
  );

  return (
    <FormDialog label={t("mcp.server")} action={t("mcp.done")} error={error} onSubmit={submit} onClose={onClose}>
      {text("name")}
      <SegmentedControl
        label={t("mcp.fields.transport")}
        choices={[
          ["stdio", t("mcp.stdio")],
          ["http", t("mcp.http")],
        ]}
        value={transport}
        onChange={setTransport}
      />
      {transport === "stdio" ? [text("command"), area("args", server.args ?? [])] : text("url")}
      {transport === "http" && <Checkbox label={t("mcp.sse")} checked={sse} onChange={setSse} />}
      {area(
        pairsField,
        Object.entries(server[pairsField] ?? {}).map((pair) => pair.join(separator === "=" ? separator : ": ")),
      )}
      <div className="grid grid-cols-3 items-end gap-3">
        {(["timeout", "connectTimeout"] as const).map((name) => (
          <Labelled key={name} label={t(`mcp.fields.${name}`)}>
            <TextField name={name} type="number" min={1} defaultValue={server[name] ?? ""} />
          </Labelled>
        ))}
        <Labelled label={t("mcp.fields.auth")}>
          <TextField
            name="auth"
            placeholder="oauth"
            disabled={!!server.auth && typeof server.auth !== "string"}
            defaultValue={typeof server.auth === "string" ? server.auth : ""}
          />
        </Labelled>
      </div>
    </FormDialog>
  );
}

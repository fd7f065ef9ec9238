import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Choices } from "~/components/Choices";
import { FormDialog } from "~/components/Dialog";
import { Labelled, TextArea, TextField } from "~/components/Fields";
import type { Schemas } from "~/lib/api";

export type Server = Schemas["McpServer"];

const lines = (text: string): string[] => text.split(/\r?\n/).filter((line) => line.trim());

export function McpDialog({
  server,
  taken,
  onDone,
  onClose,
}: {
  server: Server;
  taken: string[];
  onDone: (server: Server) => void;
  onClose: () => void;
}): ReactNode {
  const [{ t }, [transport, setTransport], [error, setError]] = [
    useTranslation(),
    useState(server.transport ?? "stdio"),
    useState<Error>(),
  ];
  const [pairs, sign] = transport === "stdio" ? (["env", "="] as const) : (["headers", ":"] as const);
  const submit = (field: (name: string) => string): void => {
    const [name, written] = [field("name").trim(), lines(field(pairs))];
    const isTaken = name !== server.name && taken.includes(name);
    if (isTaken || written.some((line) => line.indexOf(sign) < 1)) {
      setError(new Error(t(isTaken ? "mcp.taken" : `mcp.fields.${pairs}`)));
      return;
    }
    const pair = (line: string): [string, string] => [
      line.slice(0, line.indexOf(sign)).trim(),
      line.slice(line.indexOf(sign) + 1).trim(),
    ];
    const seconds = (name: string): number | null => Number(field(name)) || null;
    const own =
      transport === "stdio"
        ? { command: field("command").trim(), args: lines(field("args")) }
        : { url: field("url").trim() };
    // Anything but a word was written by hand, and stays.
    const auth = server.auth && typeof server.auth !== "string" ? server.auth : field("auth").trim() || null;
    onDone({
      name,
      transport,
      ...own,
      [pairs]: Object.fromEntries(written.map(pair)),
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
      <Choices
        label={t("mcp.fields.transport")}
        choices={[
          ["stdio", t("mcp.stdio")],
          ["http", t("mcp.http")],
        ]}
        value={transport}
        onChange={setTransport}
      />
      {transport === "stdio" ? [text("command"), area("args", server.args ?? [])] : text("url")}
      {area(
        pairs,
        Object.entries(server[pairs] ?? {}).map((pair) => pair.join(sign === "=" ? sign : ": ")),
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

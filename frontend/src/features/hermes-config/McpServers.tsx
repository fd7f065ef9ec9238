import { Add01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useBlocker } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { RestartNotice } from "~/components/domain/Restart";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { CopyButton } from "~/components/ui/CopyButton";
import { FormDialog } from "~/components/ui/Dialog";
import { Disclosure } from "~/components/ui/Disclosure";
import { FormError } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { api, call, type Schemas } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { McpDialog, type Server } from "./McpDialog";
import { McpServerRow } from "./McpServerRow";
import { McpSnippetDialog } from "./McpSnippetDialog";
import { mcpQuery, mcpStatusQuery } from "./queries";

function Yaml({ profile, servers }: { profile?: string; servers: Server[] }): ReactNode {
  const { t } = useTranslation();
  const query = useQuery({
    queryKey: ["mcp-yaml", profile, servers],
    queryFn: () => call(api.POST("/api/mcp/preview", { params: { query: { profile } }, body: { servers } })),
    gcTime: 0,
  });
  return (
    <QueryState query={query}>
      {({ yaml }) => (
        <div className="flex gap-2 rounded-lg border bg-panel p-2">
          <pre className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap text-xs">{yaml}</pre>
          <CopyButton text={yaml} label={t("mcp.copy")} />
        </div>
      )}
    </QueryState>
  );
}

export function McpServers({ profile }: { profile?: string }): ReactNode {
  const { t } = useTranslation();
  const [draft, storeDraft] = useState<{ servers: Server[]; read: Server[] }>();
  const [editing, setEditing] = useState<Server>();
  const [isPasting, setPasting] = useState(false);
  const [pasteNotes, setPasteNotes] = useState("");
  const query = useQuery(mcpQuery(profile));
  const servers = draft?.servers ?? query.data ?? [];
  const read = draft?.read ?? servers;

  // Only what has changed is sent, so that another window's edit of another server stays.
  const body = {
    servers: servers.filter((server) => !read.includes(server)),
    replaces: read.map(({ name = "" }) => name).filter((name) => servers.every((server) => server.name !== name)),
  };

  const setDraft = (next?: Server[]): void => {
    storeDraft(next && { servers: next, read });
    if (!next) setPasteNotes("");
  };

  const statuses = useQuery(mcpStatusQuery(profile)).data;
  // An edited server has no status, because the gateway still runs its saved version.
  const statusOf = (server: Server) => (read.includes(server) ? statuses?.[server.name ?? ""] : undefined);

  const reload = useMutation({
    mutationFn: () =>
      call(api.POST("/api/mcp/reload", { params: { query: { profile } } })).finally(() =>
        refresh(mcpStatusQuery(profile).queryKey),
      ),
  });

  const save = useMutation({
    mutationFn: () =>
      call(api.PUT("/api/mcp/servers", { params: { query: { profile } }, body })).then(() =>
        refresh(mcpQuery(profile).queryKey),
      ),
    onSuccess: () => setDraft(undefined),
  });

  const blocker = useBlocker({ shouldBlockFn: () => true, disabled: !draft, withResolver: true });

  const applyEdit = (server: Server): void => {
    setDraft(
      editing?.name
        ? servers.map((old) =>
            old.name === editing.name ? { ...server, previousName: old.previousName ?? old.name } : old,
          )
        : [...servers, server],
    );
    setEditing(undefined);
  };

  const addPasted = (snippet: Schemas["McpSnippet"]): void => {
    const notes = (["placeholders", "ignored"] as const)
      .filter((kind) => snippet[kind].length > 0)
      .map((kind) => t(`mcp.${kind}`, { keys: snippet[kind].join(", ") }));
    setDraft([...servers, ...snippet.servers]);
    setPasteNotes(notes.join("\n"));
    setPasting(false);
  };

  const takenNames = servers.map(({ name = "" }) => name);
  const states = Object.values(statuses ?? {}).map(({ state }) => state);
  const hasFailed = !save.isSuccess && states.includes("failed");
  const isLoaded = reload.data?.ok && !states.includes("needs_restart");

  const reloadButton = (
    <Button disabled={reload.isPending} onClick={() => reload.mutate(undefined, { onSuccess: save.reset })}>
      {t("mcp.reload")}
    </Button>
  );

  const reloadTitle = (): string => {
    if (save.isSuccess) return t("mcp.saved");
    if (hasFailed) return t("mcp.someFailed");
    return t(isLoaded ? "mcp.reloaded" : "mcp.reloadAbout");
  };

  const reloadNotice =
    reload.data?.restarted === false ? (
      <RestartNotice title={t("mcp.cannotReload")} onDone={reload.reset} />
    ) : (
      <Notice tone={hasFailed ? "error" : "info"} title={reloadTitle()} actions={reloadButton} />
    );

  return (
    <section className="grid grid-cols-1 gap-3">
      <SectionHeader
        title={t("screens.mcp")}
        subtitle={t("mcp.about")}
        action={
          <div className="flex shrink-0 flex-col gap-2 sm:flex-row">
            <Button disabled={!query.data} onClick={() => setPasting(true)}>
              {t("mcp.paste")}
            </Button>
            <Button icon={Add01Icon} disabled={!query.data} onClick={() => setEditing({})}>
              {t("mcp.add")}
            </Button>
          </div>
        }
      />
      <QueryState query={query}>
        {() => (
          <Card padding="none">
            {servers.length === 0 && <p className="p-4 text-muted">{t("mcp.empty")}</p>}
            {servers.map((server) => (
              <McpServerRow
                key={server.name}
                {...{ profile, server }}
                status={statusOf(server)}
                onEdit={() => setEditing(server)}
                onRemove={() => setDraft(servers.filter((other) => other !== server))}
              />
            ))}
          </Card>
        )}
      </QueryState>
      {pasteNotes && <Notice tone="info" title={t("mcp.pasted")} detail={pasteNotes} />}
      {draft ? (
        <Notice
          tone="info"
          title={t("editor.unsaved")}
          actions={
            <>
              <Button onClick={() => setDraft(undefined)}>{t("editor.discard")}</Button>
              <Button variant="primary" disabled={save.isPending} onClick={() => save.mutate()}>
                {t("common.save")}
              </Button>
            </>
          }
        />
      ) : (
        reloadNotice
      )}
      <FormError>{(save.error ?? reload.error)?.message}</FormError>
      {servers.length > 0 && (
        <Disclosure summary="YAML">
          <Yaml {...{ profile, servers }} />
        </Disclosure>
      )}
      {editing && (
        <McpDialog server={editing} takenNames={takenNames} onDone={applyEdit} onClose={() => setEditing(undefined)} />
      )}
      {isPasting && <McpSnippetDialog takenNames={takenNames} onDone={addPasted} onClose={() => setPasting(false)} />}
      {blocker.status === "blocked" && (
        <FormDialog
          danger
          label={t("editor.unsaved")}
          action={t("editor.discard")}
          onSubmit={blocker.proceed}
          onClose={blocker.reset}
        >
          <p className="text-muted">{t("mcp.leaving")}</p>
        </FormDialog>
      )}
    </section>
  );
}

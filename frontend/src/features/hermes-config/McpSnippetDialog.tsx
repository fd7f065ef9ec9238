import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";

const EXAMPLE = '{\n  "mcpServers": {\n    "name": { "command": "npx", "args": ["-y", "package"] }\n  }\n}';

export function McpSnippetDialog({
  takenNames,
  onDone,
  onClose,
}: {
  takenNames: string[];
  onDone: (snippet: Schemas["McpSnippet"]) => void;
  onClose: () => void;
}): ReactNode {
  const { t } = useTranslation();
  const read = useMutation({
    mutationFn: async (body: string) => {
      const headers = { "Content-Type": "text/plain" };
      const snippet = await call(api.POST("/api/mcp/snippet", { headers, body, bodySerializer: () => body }));
      const taken = snippet.servers.find(({ name = "" }) => takenNames.includes(name));
      if (taken) throw new Error(t("mcp.takenBy", { name: taken.name ?? "" }));
      return snippet;
    },
  });

  return (
    <FormDialog
      label={t("mcp.pasteTitle")}
      action={t("mcp.pasteAction")}
      busy={read.isPending}
      error={read.error}
      onSubmit={(field) => read.mutate(field("snippet"), { onSuccess: onDone })}
      onClose={onClose}
    >
      <Labelled label={t("mcp.snippet")}>
        <TextArea name="snippet" required rows={10} spellCheck={false} className="font-mono" placeholder={EXAMPLE} />
      </Labelled>
    </FormDialog>
  );
}

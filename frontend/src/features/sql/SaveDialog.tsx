import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { savedQuery } from "./queries";

/** The example or the saved query that the editor's text began as. */
export interface QuerySource {
  name?: string;
  sql: string;
}

interface Props {
  sql: string;
  source?: QuerySource;
  onSaved: (source: QuerySource) => void;
  onClose: () => void;
}

export function SaveDialog({ sql, source, onSaved, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const saved = useQuery(savedQuery).data;
  const named = (name: string): Schemas["SavedQuery"] | undefined => saved?.find((query) => query.name === name.trim());

  const form = useForm({
    draft: "sql/name",
    saved: { name: source?.name ?? "" },
    save: ({ values: { name }, headers }) => {
      const old = named(name);
      if (old?.sql === sql.trim()) return Promise.resolve({ query: old });
      const params = { path: { id: old?.id ?? "" } };
      return call(
        old
          ? api.PATCH("/api/analytics/queries/{id}", { params, headers, body: { sql, version: old.version } })
          : api.POST("/api/analytics/queries", { headers, body: { name, sql } }),
      );
    },
    onSaved: (result) => {
      if (result) onSaved({ name: result.query.name, sql: result.query.sql });
      onClose();
    },
  });

  // A saved query of the same name whose text the user has not seen. It is shown before it is replaced.
  const existing = named(form.values.name);
  const overwritten = existing && ![source?.sql, sql.trim()].includes(existing.sql) ? existing : undefined;

  return (
    <FormDialog
      label={t("sql.save")}
      action={t(overwritten ? "files.replace" : "common.save")}
      danger={!!overwritten}
      form={form}
      busy={form.busy || !saved}
      onClose={onClose}
    >
      <Labelled label={t("sql.name")}>
        <TextField required {...form.bind("name")} />
      </Labelled>
      {overwritten && (
        <div role="alert" className="grid grid-cols-1 gap-1">
          <p>{t(overwritten.name === source?.name ? "sql.changedElsewhere" : "sql.replaces")}</p>
          <pre className="wrap-anywhere whitespace-pre-wrap border-l-2 pl-3 text-xs">{overwritten.sql}</pre>
        </div>
      )}
    </FormDialog>
  );
}

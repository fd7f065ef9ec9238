import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/Dialog";
import { Labelled, TextField } from "~/components/Fields";
import { api, call, type Schemas } from "~/lib/api";
import { useForm } from "~/lib/form";
import { savedQuery } from "./queries";

/** The example or the saved query that the editor's text began as. */
export interface Source {
  name?: string;
  sql: string;
}

interface Props {
  sql: string;
  source?: Source;
  onSaved: (source: Source) => void;
  onClose: () => void;
}

export function SaveDialog({ sql, source, onSaved, onClose }: Props): ReactNode {
  const [{ t }, saved] = [useTranslation(), useQuery(savedQuery).data];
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
  // Saving would replace a text that this editor has never had.
  const unseen = [named(form.values.name)].find((old) => old && ![source?.sql, sql.trim()].includes(old.sql));
  return (
    <FormDialog
      label={t("sql.save")}
      action={t(unseen ? "files.replace" : "common.save")}
      danger={!!unseen}
      form={form}
      busy={form.busy || !saved}
      onClose={onClose}
    >
      <Labelled label={t("sql.name")}>
        <TextField required {...form.bind("name")} />
      </Labelled>
      {unseen && (
        <div role="alert" className="grid grid-cols-1 gap-1">
          <p>{t(unseen.name === source?.name ? "sql.changedElsewhere" : "sql.replaces")}</p>
          <pre className="wrap-anywhere whitespace-pre-wrap border-l-2 pl-3 text-xs">{unseen.sql}</pre>
        </div>
      )}
    </FormDialog>
  );
}

// What a query can start from: saved ones, examples and the views.

import { Delete02Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { MembersOnly } from "~/components/domain/RoleGates";
import { IconButton } from "~/components/ui/Button";
import { Disclosure } from "~/components/ui/Disclosure";
import { Panel } from "~/components/ui/Panel";
import { QueryState } from "~/components/ui/QueryState";
import { api, call, type Schemas } from "~/lib/api/client";
import { EXAMPLES } from "./examples";
import { savedQuery, schemaQuery } from "./queries";
import type { QuerySource } from "./SaveDialog";

type Saved = Schemas["SavedQuery"];

const ITEM_CLASSES = "block min-h-8 w-full min-w-0 truncate rounded-lg px-2 text-left hover:bg-hover";

function View({ view }: { view: Schemas["SqlView"] }): ReactNode {
  return (
    <Disclosure summary={<code className="truncate text-text text-xs">{view.name}</code>}>
      <p className="text-muted text-xs">{view.description}</p>
      <dl className="grid gap-1 text-xs">
        {view.columns.map(({ name, type, description }) => (
          <div key={name}>
            <dt className="flex justify-between gap-2 font-mono">
              {name} <span className="text-muted">{type}</span>
            </dt>
            <dd className="text-muted">{description}</dd>
          </div>
        ))}
      </dl>
    </Disclosure>
  );
}

export function QueryLibrary({ onChoose }: { onChoose: (source: QuerySource) => void }): ReactNode {
  const { t } = useTranslation();
  const [deleting, setDeleting] = useState<Saved>();

  const row = (query: Saved): ReactNode => (
    <li key={query.id} className="flex">
      <button
        type="button"
        title={query.name}
        className={ITEM_CLASSES}
        onClick={() => onChoose({ name: query.name, sql: query.sql })}
      >
        {query.name}
      </button>
      <MembersOnly>
        <IconButton icon={Delete02Icon} label={t("sql.delete", query)} onClick={() => setDeleting(query)} />
      </MembersOnly>
    </li>
  );

  return (
    <aside className="grid grid-cols-1 content-start gap-4">
      <Panel title={t("sql.saved")}>
        <QueryState query={useQuery(savedQuery)}>
          {(saved) =>
            saved.length > 0 ? (
              <ul className="-mx-2">{saved.map(row)}</ul>
            ) : (
              <p className="text-muted">{t("sql.noneSaved")}</p>
            )
          }
        </QueryState>
      </Panel>
      <Panel title={t("sql.examples")}>
        <div className="-mx-2">
          {(Object.keys(EXAMPLES) as (keyof typeof EXAMPLES)[]).map((id) => (
            <button key={id} type="button" className={ITEM_CLASSES} onClick={() => onChoose({ sql: EXAMPLES[id] })}>
              {t(`sql.example.${id}`)}
            </button>
          ))}
        </div>
      </Panel>
      <Panel title={t("sql.schema")}>
        <p className="text-muted text-xs">{t("sql.schemaLead")}</p>
        <div className="-mx-2">
          <QueryState query={useQuery(schemaQuery)}>
            {({ views }) => views.map((view) => <View key={view.name} view={view} />)}
          </QueryState>
        </div>
      </Panel>
      {deleting && (
        <ConfirmDialog
          label={t("sql.delete", deleting)}
          action={t("common.delete")}
          effect={t("sql.deleteEffect")}
          run={() => call(api.DELETE("/api/analytics/queries/{id}", { params: { path: { id: deleting.id } } }))}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </aside>
  );
}

import { Delete02Icon, PencilEdit02Icon, Search01Icon } from "@hugeicons/core-free-icons";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { CheckText } from "~/components/domain/checks/CheckText";
import { IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { SearchField } from "~/components/ui/SearchField";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { api, call, type Schemas } from "~/lib/api/client";
import { useIsReadOnly } from "~/lib/rights";
import { useEditedItem } from "~/lib/useEditedItem";
import { CaseDialog } from "./CaseDialog";
import { casesNamed, SEARCHED_FROM } from "./caseSearch";

type Case = Schemas["Case"];

function Row({ item, onEdit, onDelete }: { item: Case; onEdit: () => void; onDelete: () => void }): ReactNode {
  const { t } = useTranslation();
  const { name, checks, isImported, sessionKey } = item;
  return (
    <article aria-label={name} className="flex gap-1 border-line-subtle border-t py-3 pr-2 pl-4 first:border-t-0">
      <div className="grid min-w-0 flex-1 grid-cols-1 gap-1">
        <div className="flex flex-wrap items-baseline gap-x-3">
          <h3 className="wrap-anywhere font-medium">{name}</h3>
          {isImported ? (
            <span className="text-muted text-xs">{t("suites.fromFile")}</span>
          ) : (
            <Link to="/chat/$sessionKey" params={{ sessionKey }} className="text-link text-xs underline">
              {t("suites.openChat")}
            </Link>
          )}
        </div>
        <ul className="text-muted">
          {checks.length === 0 && <li>{t("caseChecks.none")}</li>}
          {[...checks.entries()].map(([place, check]) => (
            <li key={place} className="line-clamp-2">
              <CheckText check={check} />
            </li>
          ))}
        </ul>
      </div>
      {!useIsReadOnly() && (
        <>
          <IconButton icon={PencilEdit02Icon} label={t("suites.editCase")} onClick={onEdit} />
          <IconButton icon={Delete02Icon} label={t("suites.deleteCase")} onClick={onDelete} />
        </>
      )}
    </article>
  );
}

export function CaseList({ cases }: { cases: Case[] }): ReactNode {
  const { t } = useTranslation();
  const [search, setSearch] = useState("");
  const [editing, setEditing] = useState<string>();
  const [deleting, setDeleting] = useState<string>();
  const edited = useEditedItem(cases, editing, () => setEditing(undefined));
  const deleted = cases.find(({ id }) => id === deleting);
  const found = casesNamed(cases, search);

  return (
    <div className="grid grid-cols-1 gap-3">
      {(cases.length >= SEARCHED_FROM || search) && (
        <SearchField label={t("suites.searchCases")} value={search} onChange={setSearch} className="sm:max-w-80" />
      )}
      <div className="rounded-lg border bg-card">
        {found.length === 0 && <EmptyState icon={Search01Icon} title={t("suites.noMatch")} />}
        <ShowMoreList items={found}>
          {(item) => (
            <Row key={item.id} item={item} onEdit={() => setEditing(item.id)} onDelete={() => setDeleting(item.id)} />
          )}
        </ShowMoreList>
      </div>
      {edited && <CaseDialog saved={edited} onClose={() => setEditing(undefined)} />}
      {deleted && (
        <ConfirmDialog
          label={t("suites.deleteCase")}
          action={t("common.delete")}
          effect={t("suites.deleteCaseEffect", { name: deleted.name })}
          run={() => call(api.DELETE("/api/cases/{id}", { params: { path: { id: deleted.id } } }))}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </div>
  );
}

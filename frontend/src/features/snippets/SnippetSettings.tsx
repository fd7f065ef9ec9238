import { Add01Icon, Delete02Icon, PencilEdit02Icon, TextSquareIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button, IconButton } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { api, call } from "~/lib/api/client";
import { type Snippet, snippetsQuery } from "./queries";
import { SnippetDialog } from "./SnippetDialog";

export function SnippetSettings(): ReactNode {
  const { t } = useTranslation();
  const query = useQuery(snippetsQuery);
  const [editing, setEditing] = useState<{ snippet?: Snippet }>();
  const [deleting, setDeleting] = useState<Snippet>();
  const live = query.data?.find(({ id }) => id === editing?.snippet?.id);

  const row = (snippet: Snippet): ReactNode => {
    const { id, name, text } = snippet;
    return (
      <SettingsRow key={id} label={name} description={<span className="line-clamp-2">{text}</span>}>
        <IconButton
          icon={PencilEdit02Icon}
          label={t("snippets.editNamed", { name })}
          onClick={() => setEditing({ snippet })}
        />
        <IconButton
          icon={Delete02Icon}
          label={t("snippets.deleteNamed", { name })}
          onClick={() => setDeleting(snippet)}
        />
      </SettingsRow>
    );
  };

  const add = (
    <Button icon={Add01Icon} onClick={() => setEditing({})}>
      {t("snippets.new")}
    </Button>
  );

  return (
    <section>
      <SectionHeader title={t("snippets.title")} subtitle={t("snippets.lead")} action={add} />
      <Card padding="none">
        <QueryState query={query}>
          {(snippets) =>
            snippets.length > 0 ? (
              snippets.map(row)
            ) : (
              <EmptyState icon={TextSquareIcon} title={t("snippets.none")} description={t("snippets.noneDetail")} />
            )
          }
        </QueryState>
      </Card>
      {editing && (
        <SnippetDialog
          snippet={live ?? editing.snippet}
          isGone={!!editing.snippet && !live}
          onClose={() => setEditing(undefined)}
        />
      )}
      {deleting && (
        <ConfirmDialog
          label={t("snippets.deleteTitle", { name: deleting.name })}
          action={t("common.delete")}
          effect={t("snippets.deleteEffect")}
          run={() => call(api.DELETE("/api/snippets/{id}", { params: { path: { id: deleting.id } } }))}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </section>
  );
}

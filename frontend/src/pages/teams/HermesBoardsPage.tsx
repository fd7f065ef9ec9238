import { Add01Icon, KanbanIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { FullHeightPage } from "~/app/shell/Page";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { FormError, Select } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { KanbanCardPanel } from "~/features/hermes-boards/KanbanCardPanel";
import { KanbanLanes } from "~/features/hermes-boards/KanbanLanes";
import { NewKanbanCardDialog } from "~/features/hermes-boards/NewKanbanCardDialog";
import { boardsQuery, cardsQuery } from "~/features/hermes-boards/queries";
import { profilesQuery } from "~/features/profiles/queries";
import { useIsReadOnly } from "~/lib/rights";

export function HermesBoardsPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { board = "default", card, at } = useSearch({ from: "/hermes-boards" });
  const boards = useQuery(boardsQuery).data ?? [];
  const query = useQuery(cardsQuery(board));
  const profiles = useQuery(profilesQuery).data?.profiles.map(({ name }) => name) ?? [];
  const readOnly = useIsReadOnly();
  const [isCreating, setCreating] = useState(false);
  const show = (board: string, card?: string): void => void navigate({ to: "/hermes-boards", search: { board, card } });

  const add = !readOnly && (
    <Button variant="primary" icon={Add01Icon} onClick={() => setCreating(true)}>
      {t("tasks.new")}
    </Button>
  );

  return (
    <FullHeightPage actions={add}>
      <div className="flex min-h-0 flex-1 flex-col gap-3 p-4 max-sm:p-2">
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <Select
            aria-label={t("hermesBoards.board")}
            className="max-w-64"
            value={board}
            onChange={(event) => show(event.target.value)}
          >
            {boards.map(({ slug, name }) => (
              <option key={slug} value={slug}>
                {name}
              </option>
            ))}
          </Select>
          <p className="text-muted text-xs">{t(at === undefined ? "hermesBoards.about" : "hermesBoards.noPast")}</p>
        </div>
        <QueryState query={query}>
          {({ cards, total }) => (
            <>
              <FormError>{query.error?.message}</FormError>
              {total > cards.length && (
                <p className="text-muted">{t("hermesBoards.tooMany", { shown: cards.length, total })}</p>
              )}
              {total === 0 ? (
                <EmptyState icon={KanbanIcon} title={t("tasks.empty")} description={t("hermesBoards.emptyDetail")} />
              ) : (
                <KanbanLanes cards={cards} onOpen={(id) => show(board, id)} />
              )}
            </>
          )}
        </QueryState>
      </div>
      {card && (
        <KanbanCardPanel
          key={card}
          board={board}
          id={card}
          profiles={profiles}
          readOnly={readOnly}
          onClose={() => show(board)}
        />
      )}
      {isCreating && <NewKanbanCardDialog board={board} profiles={profiles} onClose={() => setCreating(false)} />}
    </FullHeightPage>
  );
}

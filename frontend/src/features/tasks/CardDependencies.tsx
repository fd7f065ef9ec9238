import { Delete02Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { FormError, TextField } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { useAsOf } from "~/lib/asOf";
import { CardSection } from "./CardSection";
import { dependenciesQuery } from "./dependencies";
import { boardQuery, type Column, type Task } from "./queries";
import { useCardChange } from "./useCardChange";

const MAX_OFFERED = 6;

interface RowProps {
  id: string;
  title: string | null;
  column: Column | null;
  children?: ReactNode;
}

function Row({ id, title, column, children }: RowProps): ReactNode {
  const { t } = useTranslation();
  return (
    <li className="flex min-h-8 items-center gap-2">
      {title !== null && column ? (
        <Link to="/tasks/$id" params={{ id }} search={true} className="truncate text-link underline">
          {title}
        </Link>
      ) : (
        <span className="truncate">{title ?? t("board.dependencies.hidden")}</span>
      )}
      <span className={clsx("mr-auto shrink-0 text-xs", column ? "text-muted" : "text-danger")}>
        {column ? t(`tasks.columns.${column}`) : t("board.dependencies.deleted")}
      </span>
      {children}
    </li>
  );
}

export function CardDependencies({ task, readOnly }: { task: Task; readOnly: boolean }): ReactNode {
  const { t } = useTranslation();
  const { id } = task;
  const at = useAsOf();
  const cards = useQuery(boardQuery(at)).data ?? [];
  const { data: all = [], error } = useQuery(dependenciesQuery(at));
  const change = useCardChange(id);
  const [search, setSearch] = useState("");

  const own = all.filter(({ taskId }) => taskId === id);
  const dependents = cards.filter(({ dependsOn }) => dependsOn.includes(id));
  const words = search.trim().toLowerCase();
  const isOffered = (card: Task): boolean =>
    card.id !== id && !task.dependsOn.includes(card.id) && card.title.toLowerCase().includes(words);
  const offered = words ? cards.filter(isOffered).slice(0, MAX_OFFERED) : [];

  const add = (dependsOn: string): void =>
    change.mutate(async () => {
      await call(api.POST("/api/tasks/{id}/dependencies", { params: { path: { id } }, body: { dependsOn } }));
      setSearch("");
    });
  const remove = (on: string): void =>
    change.mutate(() => call(api.DELETE("/api/tasks/{id}/dependencies/{on}", { params: { path: { id, on } } })));

  return (
    <>
      {(!readOnly || own.length > 0) && (
        <CardSection title={t("board.dependencies.title")}>
          <ul className="empty:hidden">
            {own.map(({ dependsOn, title, column }) => (
              <Row key={dependsOn} id={dependsOn} title={title} column={column}>
                {!readOnly && (
                  <IconButton
                    icon={Delete02Icon}
                    label={t("board.remove", { name: title ?? t("board.dependencies.hidden") })}
                    onClick={() => remove(dependsOn)}
                  />
                )}
              </Row>
            ))}
          </ul>
          {!readOnly && (
            <TextField
              autoComplete="off"
              aria-label={t("board.dependencies.find")}
              placeholder={t("board.dependencies.find")}
              value={search}
              onChange={(event) => setSearch(event.target.value)}
              onKeyDown={(event) => {
                if (event.key === "Enter" && offered[0]) add(offered[0].id);
              }}
            />
          )}
          {offered.map((card) => (
            <button
              key={card.id}
              type="button"
              className="flex h-8 items-center gap-2 rounded-lg px-2 text-left hover:bg-hover"
              onClick={() => add(card.id)}
            >
              <span className="truncate">{card.title}</span>
              <span className="shrink-0 text-muted text-xs">{t(`tasks.columns.${card.column}`)}</span>
            </button>
          ))}
          {words && offered.length === 0 && <p className="px-2 text-muted">{t("tasks.noMatch")}</p>}
          <FormError>{(change.error ?? error)?.message}</FormError>
        </CardSection>
      )}
      {dependents.length > 0 && (
        <CardSection title={t("board.dependencies.dependents")}>
          <ul>
            {dependents.map((card) => (
              <Row key={card.id} id={card.id} title={card.title} column={card.column} />
            ))}
          </ul>
        </CardSection>
      )}
    </>
  );
}

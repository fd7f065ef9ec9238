import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { ProjectSelect } from "~/components/domain/ProjectSelect";
import { FormError, Select } from "~/components/ui/Fields";
import { SearchField } from "~/components/ui/SearchField";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import type { AsOf } from "~/lib/asOf";
import { useIsReadOnly } from "~/lib/rights";
import { Board } from "./Board";
import { CardList } from "./CardList";
import { columnRulesQuery } from "./columnRules";
import { countOpen, dependenciesQuery } from "./dependencies";
import { byOrder, type Progress, progressQuery, type Task } from "./queries";
import { SelectionBar } from "./SelectionBar";
import { useMoves } from "./useMoves";
import { useSelection } from "./useSelection";

export const VIEWS = ["board", "list"] as const;
export type View = (typeof VIEWS)[number];

const NO_PROGRESS = new Map<string, Progress>();
const NONE_WAITING = new Map<string, number>();

interface Props {
  saved: Task[];
  at: AsOf;
  view: View;
  /** Shows only this project's cards. */
  projectId: string | undefined;
  onProject: (id: string) => void;
  onView: (view: View) => void;
  onOpen: (task: Task) => void;
}

/** The cards as a board or a list, with the filters and the selection that the two share. */
export function Cards({ saved, at, view, projectId, onProject, onView, onOpen }: Props): ReactNode {
  const { t } = useTranslation();
  const [all, move] = useMoves(saved);
  const [tag, setTag] = useState("");
  const [search, setSearch] = useState("");
  const { data: progress = NO_PROGRESS, error } = useQuery(progressQuery(at));
  const { data: waiting = NONE_WAITING } = useQuery({ ...dependenciesQuery(at), select: countOpen });
  const allRules = useQuery(columnRulesQuery(at)).data;
  // Rules belong to one board, so they show only while the cards of one board do.
  const rules = useMemo(() => {
    const boards = new Set(projectId ? [projectId] : all.map((task) => task.projectId ?? null));
    const shown = boards.size === 1 ? (allRules ?? []).filter((rule) => boards.has(rule.projectId)) : [];
    const counted = shown.map((rule) => {
      const cards = all.filter((task) => task.column === rule.column && boards.has(task.projectId ?? null));
      return [rule.column, { ...rule, count: cards.length }] as const;
    });
    return new Map(counted);
  }, [all, allRules, projectId]);
  const readOnly = useIsReadOnly();

  const tags = useMemo(() => [...new Set(saved.flatMap((task) => task.tags))].sort(), [saved]);
  const tasks = useMemo(() => {
    const words = search.trim().toLowerCase();
    const matches = (task: Task): boolean =>
      (!projectId || task.projectId === projectId) &&
      (!tag || task.tags.includes(tag)) &&
      (!words ||
        [task.title, task.description, task.assignee, ...task.tags.map((tag) => `#${tag}`)]
          .join("\n")
          .toLowerCase()
          .includes(words));
    return all.filter(matches).sort(byOrder);
  }, [all, projectId, tag, search]);
  const selection = useSelection(tasks, readOnly);
  const shared = { tasks, progress, waiting, selection, readOnly, onOpen };

  return (
    <div className="flex min-h-0 flex-1 flex-col gap-3 p-4 max-sm:p-2">
      <div className="flex items-center gap-2 max-sm:flex-wrap">
        <div className="shrink-0">
          <SegmentedControl
            label={t("editor.view")}
            choices={VIEWS.map((name) => [name, t(`tasks.views.${name}`)])}
            value={view}
            onChange={onView}
          />
        </div>
        <SearchField
          label={t("tasks.search")}
          className="max-sm:w-0 max-sm:flex-1"
          value={search}
          onChange={setSearch}
        />
        <Select
          aria-label={t("tasks.tags")}
          className="max-w-48 max-sm:w-24"
          value={tag}
          onChange={(event) => setTag(event.target.value)}
        >
          <option value="">{t("tasks.allTags")}</option>
          {[...new Set([...tags, tag])].filter(Boolean).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
        <ProjectSelect
          className="max-sm:w-full sm:max-w-48"
          noneLabel={t("projects.any")}
          value={projectId}
          onChange={onProject}
        />
        <p id="card-hint" className="ml-auto text-muted text-xs max-md:hidden">
          {!readOnly && [view === "board" && t("tasks.hint"), t("tasks.selectHint")].filter(Boolean).join(" ")}
        </p>
      </div>
      <FormError>{error && t("tasks.noProgress", { reason: error.message })}</FormError>
      {view === "board" ? <Board {...shared} rules={rules} move={move} /> : <CardList {...shared} />}
      {!readOnly && <SelectionBar selection={selection} />}
    </div>
  );
}

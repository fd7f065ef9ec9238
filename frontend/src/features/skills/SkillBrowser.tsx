import { PuzzleIcon } from "@hugeicons/core-free-icons";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { Select, submitHandler } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { SearchField } from "~/components/ui/SearchField";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { usePerson } from "~/lib/people";
import { PAGE_SIZE, type Skill, type SkillFilter, skillSettingsQuery, skillsQuery } from "./queries";
import { categoryName, SkillCard } from "./SkillCard";

const TABS = ["installed", "marketplace", "featured"] as const;
const REGISTRIES = [
  ["clawhub", "ClawHub"],
  ["skillsmp", "skillsmp"],
  ["skills-sh", "skills.sh"],
] as const;
const ORDERS = ["name", "category"] as const;

export function SkillBrowser({ profile, onOpen }: { profile?: string; onOpen: (skill: Skill) => void }): ReactNode {
  const { t } = useTranslation();
  const { isAdmin } = usePerson();
  const [filter, setFilter] = useState<SkillFilter>({ tab: "installed", source: "clawhub" });
  const changeFilter = (changes: SkillFilter) => setFilter({ ...filter, page: 1, ...changes });
  const { tab = "installed", page = 1 } = filter;
  const hasKey = useQuery({ ...skillSettingsQuery, enabled: isAdmin }).data?.skillsmpApiKeySet;
  const needsKey = tab === "marketplace" && filter.source === "skillsmp" && hasKey === false;

  const query = useQuery({
    ...skillsQuery({ ...filter, profile }),
    enabled: !needsKey,
    placeholderData: tab === "installed" && filter.search ? keepPreviousData : undefined,
  });

  const isFiltered = !!filter.search || !!filter.category;
  const unfilteredTitle = tab === "installed" ? "skills.empty" : "skills.searchFirst";

  const empty = (
    <EmptyState
      icon={PuzzleIcon}
      title={t(isFiltered ? "palette.empty" : unfilteredTitle)}
      description={tab === "installed" && !isFiltered ? t("skills.emptyDetail") : undefined}
      action={
        tab === "installed" && (
          <AdminsOnly>
            <Button onClick={() => changeFilter({ tab: "marketplace" })}>{t("skills.browse")}</Button>
          </AdminsOnly>
        )
      }
    />
  );

  return (
    <>
      <form
        className="flex flex-wrap gap-2"
        onSubmit={submitHandler((field) => changeFilter({ search: field("search") }))}
      >
        <AdminsOnly>
          <SegmentedControl
            label={t("screens.skills")}
            choices={TABS.map((id) => [id, t(`skills.tabs.${id}`)] as const)}
            value={tab}
            onChange={(tab) => changeFilter({ tab })}
          />
        </AdminsOnly>
        <SearchField
          name="search"
          label={t("skills.search")}
          className="min-w-40 flex-1"
          onChange={(search) => {
            if (tab !== "marketplace" || !search) changeFilter({ search });
          }}
        />
        {tab === "marketplace" && (
          <>
            <Button type="submit">{t("skills.go")}</Button>
            <Select
              aria-label={t("skills.registry")}
              value={filter.source}
              onChange={({ target }) => changeFilter({ source: REGISTRIES[target.selectedIndex]?.[0] })}
            >
              {REGISTRIES.map(([id, name]) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </Select>
          </>
        )}
        <Select
          aria-label={t("skills.category")}
          value={filter.category ?? ""}
          onChange={({ target }) => changeFilter({ category: target.value })}
        >
          <option value="">{t("skills.allCategories")}</option>
          {(query.data?.categories.slice(1) ?? [filter.category ?? []].flat()).map((name) => (
            <option key={name} value={name}>
              {categoryName(name)}
            </option>
          ))}
        </Select>
        <Select
          aria-label={t("skills.sort")}
          value={filter.sort ?? ""}
          onChange={({ target }) => changeFilter({ sort: ORDERS.find((order) => order === target.value) })}
        >
          <option value="">{t("skills.orders.usual")}</option>
          {ORDERS.map((order) => (
            <option key={order} value={order}>
              {t(`skills.orders.${order}`)}
            </option>
          ))}
        </Select>
      </form>
      {needsKey ? (
        <Notice
          tone="info"
          title={t("skills.needsKey")}
          actions={
            <Link to="/settings/$section" params={{ section: "providers" }} className="text-link underline">
              {t("skills.setKey")}
            </Link>
          }
        />
      ) : (
        <QueryState query={query}>
          {({ skills, total }) =>
            total === 0 ? (
              empty
            ) : (
              <>
                <div className="grid grid-cols-1 gap-3 md:grid-cols-2 xl:grid-cols-3">
                  {skills.map((skill) => (
                    <SkillCard
                      key={skill.id + skill.githubUrl}
                      skill={skill}
                      profile={profile}
                      onOpen={() => onOpen(skill)}
                    />
                  ))}
                </div>
                {(total > PAGE_SIZE || page > 1) && (
                  <div className="flex items-center justify-center gap-3">
                    <Button disabled={page === 1} onClick={() => changeFilter({ page: page - 1 })}>
                      {t("skills.previous")}
                    </Button>
                    {`${page} / ${Math.ceil(total / PAGE_SIZE)}`}
                    <Button disabled={page * PAGE_SIZE >= total} onClick={() => changeFilter({ page: page + 1 })}>
                      {t("skills.next")}
                    </Button>
                  </div>
                )}
              </>
            )
          }
        </QueryState>
      )}
    </>
  );
}

import { PuzzleIcon } from "@hugeicons/core-free-icons";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Choices } from "~/components/Choices";
import { EmptyState } from "~/components/EmptyState";
import { Select, submitting } from "~/components/Fields";
import { Loaded } from "~/components/Loaded";
import { Notice } from "~/components/Notice";
import { SearchField } from "~/components/SearchField";
import { type Browsing, PAGE, type Skill, skillSettingsQuery, skillsQuery } from "./queries";
import { categoryName, SkillCard } from "./SkillCard";

const TABS = ["installed", "marketplace", "featured"] as const;
const REGISTRIES = [
  ["clawhub", "ClawHub"],
  ["skillsmp", "skillsmp"],
  ["skills-sh", "skills.sh"],
] as const;
const ORDERS = ["name", "category"] as const;

export function SkillBrowser({ profile, onOpen }: { profile?: string; onOpen: (skill: Skill) => void }): ReactNode {
  const [{ t }, [asked, setAsked]] = [useTranslation(), useState<Browsing>({ tab: "installed", source: "clawhub" })];
  const [ask, { tab = "installed", page = 1 }] = [
    (changes: Browsing) => setAsked({ ...asked, page: 1, ...changes }),
    asked,
  ];
  const hasKey = useQuery(skillSettingsQuery).data?.skillsmpApiKeySet;
  const needsKey = tab === "marketplace" && asked.source === "skillsmp" && hasKey === false;
  const query = useQuery({
    ...skillsQuery({ ...asked, profile }),
    enabled: !needsKey,
    placeholderData: tab === "installed" && asked.search ? keepPreviousData : undefined,
  });
  const isFiltered = !!asked.search || !!asked.category;
  const empty = (
    <EmptyState
      icon={PuzzleIcon}
      title={t(isFiltered ? "palette.empty" : tab === "installed" ? "skills.empty" : "skills.searchFirst")}
      description={tab === "installed" && !isFiltered ? t("skills.emptyDetail") : undefined}
      action={tab === "installed" && <Button onClick={() => ask({ tab: "marketplace" })}>{t("skills.browse")}</Button>}
    />
  );
  return (
    <>
      <form className="flex flex-wrap gap-2" onSubmit={submitting((field) => ask({ search: field("search") }))}>
        <Choices
          label={t("screens.skills")}
          choices={TABS.map((id) => [id, t(`skills.tabs.${id}`)] as const)}
          value={tab}
          onChange={(tab) => ask({ tab })}
        />
        <SearchField
          name="search"
          label={t("skills.search")}
          className="min-w-40 flex-1"
          onChange={(search) => (tab !== "marketplace" || !search) && ask({ search })}
        />
        {tab === "marketplace" && (
          <>
            <Button type="submit">{t("skills.go")}</Button>
            <Select
              aria-label={t("skills.registry")}
              value={asked.source}
              onChange={({ target }) => ask({ source: REGISTRIES[target.selectedIndex]?.[0] })}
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
          value={asked.category ?? ""}
          onChange={({ target }) => ask({ category: target.value })}
        >
          <option value="">{t("skills.allCategories")}</option>
          {(query.data?.categories.slice(1) ?? [asked.category ?? []].flat()).map((name) => (
            <option key={name} value={name}>
              {categoryName(name)}
            </option>
          ))}
        </Select>
        <Select
          aria-label={t("skills.sort")}
          value={asked.sort ?? ""}
          onChange={({ target }) => ask({ sort: ORDERS.find((order) => order === target.value) })}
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
        <Loaded query={query}>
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
                {(total > PAGE || page > 1) && (
                  <div className="flex items-center justify-center gap-3">
                    <Button disabled={page === 1} onClick={() => ask({ page: page - 1 })}>
                      {t("skills.previous")}
                    </Button>
                    {`${page} / ${Math.ceil(total / PAGE)}`}
                    <Button disabled={page * PAGE >= total} onClick={() => ask({ page: page + 1 })}>
                      {t("skills.next")}
                    </Button>
                  </div>
                )}
              </>
            )
          }
        </Loaded>
      )}
    </>
  );
}

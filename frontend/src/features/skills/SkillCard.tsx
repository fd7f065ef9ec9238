import { useMutation } from "@tanstack/react-query";
import i18next from "i18next";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Checkbox, FormError } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { formatCompact } from "~/lib/format";
import { usePerson } from "~/lib/people";
import type { Skill } from "./queries";

const CATEGORIES = [
  "git",
  "web",
  "coding",
  "devops",
  "browser",
  "image",
  "search",
  "ai",
  "marketing",
  "communication",
  "data",
  "finance",
  "productivity",
] as const;

/** Translates a category, which the API names in English. */
export function categoryName(category: string): string {
  const known = CATEGORIES.find((word) => category.toLowerCase().startsWith(word));
  return known ? i18next.t(`skills.categories.${known}`) : category;
}

export function SkillSwitch({ skill, profile }: { skill: Skill; profile?: string }): ReactNode {
  const { t } = useTranslation();
  const { isAdmin } = usePerson();
  const { mutate, error, variables, isPending } = useMutation({
    mutationFn: (enabled: boolean) =>
      call(api.POST("/api/skills/settings", { params: { query: { profile } }, body: { skillId: skill.id, enabled } })),
  });
  if (!isAdmin) return <span className="text-muted">{t(skill.enabled ? "forms.on" : "forms.off")}</span>;
  return (
    <div>
      <Checkbox label={t("skills.enabled")} checked={isPending ? variables : skill.enabled} onChange={mutate} />
      <FormError>{error?.message}</FormError>
    </div>
  );
}

export function SkillCard({
  skill,
  profile,
  onOpen,
}: {
  skill: Skill;
  profile?: string;
  onOpen: () => void;
}): ReactNode {
  const { t } = useTranslation();
  const { name, description, author, category, installs, stars, problem, source, homepage } = skill;

  const facts = [
    categoryName(category),
    author,
    installs != null && t("skills.installs", { number: formatCompact(installs) }),
    stars != null && `★ ${formatCompact(stars)}`,
  ];

  return (
    <article aria-label={name} className="wrap-anywhere flex min-w-0 flex-col gap-1 rounded-lg border bg-card p-4">
      <h2 className="truncate font-medium" title={name}>
        {source && homepage ? (
          <a href={homepage} target="_blank" rel="noreferrer" className="hover:underline">
            {name}
          </a>
        ) : (
          name
        )}
      </h2>
      <p className="text-muted text-xs">{facts.filter(Boolean).join(" · ")}</p>
      <p className={problem ? "line-clamp-3 text-danger" : "line-clamp-3 text-muted"}>{problem ?? description}</p>
      <div className="mt-auto flex items-center justify-between gap-2 pt-2">
        {source ? (
          <span className="text-success">{skill.installed && t("skills.tabs.installed")}</span>
        ) : (
          <SkillSwitch skill={skill} profile={profile} />
        )}
        <Button onClick={onOpen}>{t(source ? "skills.look" : "skills.open")}</Button>
      </div>
    </article>
  );
}

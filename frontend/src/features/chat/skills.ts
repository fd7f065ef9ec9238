// Skills as commands. A message that begins with `/name` is sent with that skill.

import { queryOptions } from "@tanstack/react-query";
import { ApiError, api, call, type Schemas } from "~/lib/api/client";
import { queryClient, refetchOn } from "~/lib/api/queries";

const PAGE_SIZE = 60;

/** An ACP agent reads a leading slash as a command of its own. */
const takesSkills = (backend: string): boolean => !backend.startsWith("acp:");

async function enabledSkills(profile: string | undefined): Promise<Schemas["Skill"][]> {
  const all: Schemas["Skill"][] = [];
  for (let page = 1; ; page += 1) {
    const query = { profile, page, limit: PAGE_SIZE, sort: "name" } as const;
    const { skills, total } = await call(api.GET("/api/skills", { params: { query } }));
    all.push(...skills);
    if (page * PAGE_SIZE >= total) return all.filter(({ enabled, problem }) => enabled && !problem);
  }
}

function noneWithoutHome(error: unknown): Schemas["Skill"][] {
  if (error instanceof ApiError && (error.code === "no_hermes_home" || error.status === 404)) return [];
  throw error;
}

export function usableSkillsQuery(backend: string) {
  return queryOptions({
    queryKey: ["usable-skills", backend],
    queryFn: () =>
      takesSkills(backend) ? enabledSkills(/^gateway@(.+)/.exec(backend)?.[1]).catch(noneWithoutHome) : [],
    // The agent writes skills too, and no event tells of that.
    staleTime: 10_000,
    meta: refetchOn("skill.", "revision."),
  });
}

export function skillCommandName({ slug }: Schemas["Skill"]): string {
  return slug.toLowerCase().replace(/\s+/g, "-");
}

export function commandNameIn(text: string): string | undefined {
  return /^\/([^\s/]+)(\s|$)/.exec(text.trim())?.[1]?.toLowerCase();
}

/** The id of the skill that a message begins with, if it begins with one. */
export async function skillsAskedFor(text: string, backend: string): Promise<string[]> {
  const name = commandNameIn(text);
  const skills = name ? await queryClient.fetchQuery(usableSkillsQuery(backend)) : [];
  const skill = skills.find((known) => skillCommandName(known) === name);
  return skill ? [skill.id] : [];
}

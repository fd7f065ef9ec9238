import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import type { paths } from "~/lib/api/schema.gen";

export type Skill = Schemas["Skill"];
export type SkillFilter = NonNullable<paths["/api/skills"]["get"]["parameters"]["query"]>;

export const PAGE_SIZE = 30;

export function skillsQuery(query: SkillFilter) {
  return queryOptions({
    queryKey: ["skills", query],
    queryFn: () => call(api.GET("/api/skills", { params: { query: { limit: PAGE_SIZE, ...query } } })),
    // Skill registries have low rate limits.
    retry: false,
    meta: refetchOn("skill.", "revision.", "settings."),
  });
}

export const skillSettingsQuery = queryOptions({
  queryKey: ["skill-settings"],
  queryFn: () => call(api.GET("/api/skills/settings")),
  meta: refetchOn("settings."),
});

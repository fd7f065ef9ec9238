import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api";
import { following } from "~/lib/queries";
import type { paths } from "~/lib/schema.gen";

export type Skill = Schemas["Skill"];
export type Browsing = NonNullable<paths["/api/skills"]["get"]["parameters"]["query"]>;

export const PAGE = 30;

export function skillsQuery(query: Browsing) {
  return queryOptions({
    queryKey: ["skills", query],
    queryFn: () => call(api.GET("/api/skills", { params: { query: { limit: PAGE, ...query } } })),
    // A registry allows few requests.
    retry: false,
    meta: following("skill.", "revision.", "settings."),
  });
}

export const skillSettingsQuery = queryOptions({
  queryKey: ["skill-settings"],
  queryFn: () => call(api.GET("/api/skills/settings")),
  meta: following("settings."),
});

// The list of projects, which many features need for a picker or a name.

import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, call, type Schemas } from "./api/client";
import { refetchOn } from "./api/queries";
import { type AsOf, asOfOptions } from "./asOf";

export type Project = Schemas["Project"];

const NO_PROJECTS: Project[] = [];

/** All projects by name, the archived ones last. */
export function projectsQuery(at?: AsOf) {
  const list = (archived: boolean) =>
    call(api.GET("/api/projects", { params: { query: { archived, at: at?.toString() } } }));
  return queryOptions({
    queryKey: ["projects", at],
    queryFn: async () => (await Promise.all([list(false), list(true)])).flatMap(({ projects }) => projects),
    // A folder can go missing, or become a repository, without an event.
    refetchOnWindowFocus: "always",
    meta: refetchOn("project."),
    ...asOfOptions(at),
  });
}

/** A project is never deleted, so the present list also has every project of the past. */
export function useProjects(): Project[] {
  return useQuery(projectsQuery()).data ?? NO_PROJECTS;
}

export function useProject(id: string | null | undefined): Project | undefined {
  return useProjects().find((project) => project.id === id);
}

/** The projects that a picker offers. An archived one stays among them while it is chosen. */
export function useProjectChoices(chosen: string | null | undefined): Project[] {
  return useProjects().filter(({ id, archived }) => !archived || id === chosen);
}

import { useUsers } from "~/lib/people";
import { useProjects } from "~/lib/projects";

/** Gives a copy of a value in which the ids of people and projects are replaced by their names. */
export function useWithNames(): (value: unknown) => unknown {
  const users = useUsers();
  const projects = useProjects();
  // The first owner's id is also the name of a role.
  const names = new Map([...users, ...projects].filter(({ id }) => id !== "owner").map(({ id, name }) => [id, name]));
  return (value) => JSON.parse(JSON.stringify(value), (_, field) => names.get(field) ?? field);
}

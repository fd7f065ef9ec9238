// Who is signed in, and who else has an account, which many features need for a right, a picker or a name.

import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, call, type Schemas } from "./api/client";
import { LOGIN_KEY, refetchOn } from "./api/queries";

export type Role = Schemas["Role"];
export type User = Schemas["User"];

export const loginQuery = queryOptions({
  queryKey: LOGIN_KEY,
  queryFn: () => call(api.GET("/api/auth-check")),
  meta: refetchOn("settings.", "login.", "user."),
  // Another window may have signed in.
  refetchOnWindowFocus: "always",
});

export const usersQuery = queryOptions({
  queryKey: ["users"],
  queryFn: async () => (await call(api.GET("/api/users"))).users,
  meta: refetchOn("user."),
});

const NO_USERS: User[] = [];

export interface Person {
  id: string;
  role: Role;
  isAdmin: boolean;
  /** False for a viewer. */
  canAct: boolean;
  /** False until a second person has been added. Nothing about people is shown until then. */
  hasPeople: boolean;
}

/** The person who is signed in. Someone who is alone is the first owner. */
export function usePerson(): Person {
  const login = useQuery(loginQuery).data;
  const { id, role } = login?.user ?? { id: "owner", role: "owner" };
  return {
    id,
    role,
    isAdmin: role === "owner" || role === "admin",
    canAct: role !== "viewer",
    hasPeople: login?.hasPeople ?? false,
  };
}

/** Everybody, the disabled too. The list is empty for someone who is alone. */
export function useUsers(): User[] {
  return useQuery({ ...usersQuery, enabled: usePerson().hasPeople }).data ?? NO_USERS;
}

export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: () => call(api.GET("/api/me")),
  meta: refetchOn("user.", "settings."),
});

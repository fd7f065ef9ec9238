import { queryOptions } from "@tanstack/react-query";
import { Link, type LinkProps } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { api, call, type Schemas } from "~/lib/api";
import { following } from "~/lib/queries";

export interface Used {
  kind: "agent" | "crew" | "backend" | "channel";
  id: string;
}

export function usesQuery(query: Used | undefined) {
  return queryOptions({
    queryKey: ["uses", query],
    queryFn: async () => (query ? (await call(api.GET("/api/uses", { params: { query } }))).uses : []),
    meta: following("job.", "crew.", "dispatch.", "template.", "task.", "budget."),
    gcTime: 0,
  });
}

function placeOf({ kind, id }: Schemas["Use"]): LinkProps {
  const places: Record<Schemas["UserKind"], LinkProps> = {
    job: { to: "/jobs", search: { open: id } },
    crew: { to: "/crews/$crewId", params: { crewId: id } },
    mission: { to: "/conductor", search: { mission: id } },
    template: { to: "/crews" },
    card: { to: "/tasks" },
    budget: { to: "/budgets" },
  };
  return places[kind];
}

/** What uses a thing that is about to be deleted. */
export function Uses({ uses }: { uses: Schemas["Use"][] }): ReactNode {
  const { t } = useTranslation();
  const list = (title: string, users: Schemas["Use"][]): ReactNode =>
    users.length > 0 && (
      <div>
        <p className="font-medium">{title}</p>
        <ul className="max-h-40 overflow-y-auto">
          {users.map((user) => (
            <li key={user.id} className="truncate leading-6">
              <Link {...placeOf(user)} className="text-link underline">
                {[t(`uses.kinds.${user.kind}`), user.name].filter(Boolean).join(" · ")}
              </Link>
            </li>
          ))}
        </ul>
      </div>
    );
  return (
    <>
      {list(
        t("uses.blocking"),
        uses.filter(({ blocks }) => blocks),
      )}
      {list(
        t("uses.others"),
        uses.filter(({ blocks }) => !blocks),
      )}
    </>
  );
}

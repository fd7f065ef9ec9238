import { queryOptions } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import type { Address } from "~/lib/workAddress";

export interface DependencyTarget {
  kind: "agent" | "crew" | "backend" | "channel";
  id: string;
}

export function dependentsQuery(query: DependencyTarget | undefined) {
  return queryOptions({
    queryKey: ["uses", query],
    queryFn: async () => (query ? (await call(api.GET("/api/uses", { params: { query } }))).uses : []),
    meta: refetchOn("job.", "crew.", "dispatch.", "template.", "task.", "budget.", "suite.", "trigger."),
    gcTime: 0,
  });
}

function linkTo({ kind, id }: Schemas["Dependent"]): Address {
  const links: Record<Schemas["DependentKind"], Address> = {
    job: { to: "/jobs", search: { open: id } },
    crew: { to: "/crews/$crewId", params: { crewId: id } },
    mission: { to: "/conductor", search: { mission: id } },
    template: { to: "/crews" },
    card: { to: "/tasks/$id", params: { id } },
    trigger: { to: "/triggers", search: { open: id } },
    budget: { to: "/budgets" },
    suite: { to: "/suites/$id", params: { id } },
  };
  return links[kind];
}

/** Lists what depends on an item that is about to be deleted. */
export function Dependents({ uses }: { uses: Schemas["Dependent"][] }): ReactNode {
  const { t } = useTranslation();

  const list = (title: string, dependents: Schemas["Dependent"][]): ReactNode =>
    dependents.length > 0 && (
      <div>
        <p className="font-medium">{title}</p>
        <ul className="max-h-40 overflow-y-auto">
          {dependents.map((dependent) => (
            <li key={dependent.id} className="truncate leading-6">
              <Link {...linkTo(dependent)} className="text-link underline">
                {[t(`uses.kinds.${dependent.kind}`), dependent.name].filter(Boolean).join(" · ")}
              </Link>
            </li>
          ))}
        </ul>
      </div>
    );

  const blocking = uses.filter(({ blocks }) => blocks);
  const others = uses.filter(({ blocks }) => !blocks);

  return (
    <>
      {list(t("uses.blocking"), blocking)}
      {list(t("uses.others"), others)}
    </>
  );
}

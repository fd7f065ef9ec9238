import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ListItem } from "~/components/ui/ListItem";
import { QueryState } from "~/components/ui/QueryState";
import { skillsQuery } from "./queries";

const SHOWN = 12;

/** A short list of the installed skills, for the dashboard. */
export function InstalledSkills(): ReactNode {
  const { t } = useTranslation();

  return (
    <QueryState query={useQuery(skillsQuery({ limit: SHOWN }))}>
      {({ skills, total }) => (
        <div className="-mx-3 grid grid-cols-2 lg:grid-cols-4">
          {total === 0 && <ListItem to="/skills" label={t("skills.empty")} className="col-span-full text-muted" />}
          {skills.map(({ id, name, enabled }) => (
            <ListItem
              key={id}
              to="/skills"
              search={{ skill: id }}
              label={name}
              className={enabled ? "" : "text-muted line-through"}
            />
          ))}
          {total > SHOWN && <ListItem to="/skills" label={t("skills.all", { number: total })} className="text-link" />}
        </div>
      )}
    </QueryState>
  );
}

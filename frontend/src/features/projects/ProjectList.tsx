import { Folder01Icon, GitBranchIcon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/ui/Card";
import { ListItem } from "~/components/ui/ListItem";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { StatusBadge } from "~/components/ui/StatusBadge";
import type { Project } from "~/lib/projects";

export function ProjectList({ projects }: { projects: Project[] }): ReactNode {
  const { t } = useTranslation();
  return (
    <Card padding="small">
      <ShowMoreList items={projects}>
        {({ id, name, path, isRepository, folderExists }) => (
          <ListItem
            key={id}
            to="/projects/$id"
            params={{ id }}
            icon={isRepository ? GitBranchIcon : Folder01Icon}
            label={name}
            description={<code className="truncate">{path}</code>}
            trailing={!folderExists && <StatusBadge tone="error">{t("projects.missing")}</StatusBadge>}
          />
        )}
      </ShowMoreList>
    </Card>
  );
}

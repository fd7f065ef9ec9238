import { useTranslation } from "react-i18next";
import type { Schemas } from "~/lib/api/client";
import { useProjects } from "~/lib/projects";
import { useUserName } from "~/lib/userNames";

/** Names the person or the project that a chat is shared with. */
export function useShareName(): (share: Schemas["Share"]) => string {
  const { t } = useTranslation();
  const nameOf = useUserName();
  const projects = useProjects();
  return ({ userId, projectId }) => {
    if (userId) return nameOf(userId);
    const name = projects.find(({ id }) => id === projectId)?.name;
    return name ? t("sharing.project", { name }) : t("sharing.otherProject");
  };
}

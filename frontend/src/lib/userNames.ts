import { useTranslation } from "react-i18next";
import { useUsers } from "./people";

/** Finds a person's name by their id. */
export function useUserName(): (id: string) => string {
  const { t } = useTranslation();
  const users = useUsers();
  return (id) => users.find((user) => user.id === id)?.name ?? t("rights.someone");
}

import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { offerUndo, reportFailure } from "~/components/ui/Toasts";
import { changeProject } from "./queries";

/** Archives a project, or restores it when given false. */
export function useArchiving(id: string): UseMutationResult<unknown, Error, boolean> {
  const { t } = useTranslation();
  const onError = (error: Error): void => reportFailure(t("projects.notChanged"), error);
  return useMutation({
    mutationFn: (archived: boolean) => changeProject(id, { archived }),
    onSuccess: (_, archived) => {
      if (archived) offerUndo(t("projects.wasArchived"), () => changeProject(id, { archived: false }).catch(onError));
    },
    onError,
  });
}

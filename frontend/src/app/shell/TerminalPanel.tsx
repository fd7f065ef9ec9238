import { ArrowDown01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useParams, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { isTerminalOpen } from "~/app/shellState";
import { IconButton } from "~/components/ui/Button";
import { NEW_SESSION } from "~/features/chat/queries";
import { sessionQuery } from "~/features/sessions/queries";
import { Terminals } from "~/features/terminal/Terminals";
import { useWhereabouts } from "./useWhereabouts";

/** The terminal as a panel below the current screen. */
export default function TerminalPanel(): ReactNode {
  const { t } = useTranslation();
  const { sessionKey = NEW_SESSION, id } = useParams({ strict: false });
  const { project } = useSearch({ strict: false });
  const isOnProject = useWhereabouts().part?.name === "projects";
  const session = useQuery({ ...sessionQuery(sessionKey), enabled: sessionKey !== NEW_SESSION }).data;

  return (
    <section aria-label={t("screens.terminal")} className="flex h-2/5 shrink-0 border-t">
      <Terminals
        sessionKey={session?.projectId ? session.key : undefined}
        projectId={isOnProject ? id : project}
        trailing={
          <IconButton icon={ArrowDown01Icon} label={t("terminal.hide")} onClick={() => isTerminalOpen.set(false)} />
        }
      />
    </section>
  );
}

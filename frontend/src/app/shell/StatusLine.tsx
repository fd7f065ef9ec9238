import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { isFocusMode } from "~/app/shellState";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { NoPasswordHint } from "~/features/access/NoPasswordNotice";
import { SpentToday } from "~/features/analytics/SpentToday";
import { ConnectionState } from "~/features/backends/ConnectionState";
import { MachineLoad } from "~/features/backends/MachineLoad";
import { BudgetHint } from "~/features/budgets/BudgetHint";
import { NeedsYouCount } from "~/features/inbox/NeedsYouCount";
import { useAsOf } from "~/lib/asOf";
import { usePreferences } from "~/lib/preferences";
import { useStore } from "~/lib/store";
import { TimeButton, useSupportsTimeTravel } from "./TimeBar";

/** The backend, today's spend and what waits for the user. A phone has it at the foot of the sidebar. */
export function StatusLine({ className }: { className: string }): ReactNode {
  const { t } = useTranslation();
  const canTravel = useSupportsTimeTravel();
  const at = useAsOf();
  const { showSystemMetricsFooter } = usePreferences();

  return (
    <footer
      className={clsx(
        "flex min-h-8 shrink-0 items-center justify-between gap-x-4 border-line-subtle border-t bg-sidebar px-4 text-muted text-xs",
        className,
      )}
    >
      {useStore(isFocusMode) ? (
        <button type="button" className="min-h-6 hover:text-text" onClick={() => isFocusMode.set(false)}>
          {t("shell.unfocus")}
        </button>
      ) : (
        <>
          <ConnectionState />
          <NoPasswordHint />
          {showSystemMetricsFooter && (
            <AdminsOnly>
              <MachineLoad />
            </AdminsOnly>
          )}
          <span className="-ml-4 flex-1 max-sm:hidden" />
          {canTravel && at === undefined && <TimeButton />}
          <BudgetHint />
          <SpentToday />
        </>
      )}
      <NeedsYouCount />
    </footer>
  );
}

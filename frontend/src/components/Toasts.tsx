import { Toast } from "@base-ui/react/toast";
import { Cancel01Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "./Button";

const manager = Toast.createToastManager();

/** For a failure that has no place of its own on the screen. */
export function reportFailure(title: string, error: Error): void {
  manager.add({ title, description: error.message, priority: "high", timeout: 10_000 });
}

function List(): ReactNode {
  const { t } = useTranslation();
  return Toast.useToastManager().toasts.map((toast) => (
    <Toast.Root
      key={toast.id}
      toast={toast}
      className="flex gap-2 rounded-lg border border-danger/50 bg-card p-3 shadow-2"
    >
      <div className="wrap-anywhere min-w-0 flex-1">
        <Toast.Title className="font-medium" />
        <Toast.Description className="text-muted" />
      </div>
      <Toast.Close render={<IconButton icon={Cancel01Icon} label={t("common.close")} />} />
    </Toast.Root>
  ));
}

export function Toasts(): ReactNode {
  const { t } = useTranslation();
  return (
    <Toast.Provider toastManager={manager}>
      <Toast.Portal>
        <Toast.Viewport
          aria-label={t("common.notices")}
          className="fixed top-16 left-1/2 z-10 grid -translate-x-1/2 w-[min(24rem,calc(100vw-2rem))] gap-2"
        >
          <List />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  );
}

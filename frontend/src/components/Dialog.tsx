import { Dialog as Base } from "@base-ui/react/dialog";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "./Button";
import { FormError, submitting } from "./Fields";

const PLACES = {
  centre:
    "top-[8dvh] left-1/2 max-h-[84dvh] overflow-y-auto w-[min(34rem,calc(100vw-2rem))] -translate-x-1/2 rounded-xl border bg-card",
  side: "inset-y-0 left-0 w-[min(20rem,86vw)] border-r bg-sidebar",
} as const;

interface Props {
  label: string;
  onClose: () => void;
  place?: keyof typeof PLACES;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ label, onClose, place = "centre", children }: Props): ReactNode {
  return (
    <Base.Root open onOpenChange={onClose}>
      <Base.Portal>
        <Base.Backdrop className="fixed inset-0 bg-glass" />
        <Base.Popup aria-label={label} className={clsx("fixed flex flex-col shadow-3 outline-none", PLACES[place])}>
          {children}
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}

interface FormProps extends Omit<Props, "place"> {
  action: string;
  danger?: boolean;
  busy?: boolean;
  error?: Error | null;
  onSubmit: (field: (name: string) => string) => void;
}

export function FormDialog({ label, action, danger, busy, error, onSubmit, onClose, children }: FormProps): ReactNode {
  const { t } = useTranslation();
  return (
    <Dialog label={label} onClose={onClose}>
      <form onSubmit={submitting(onSubmit)} className="grid gap-4 p-6">
        <h2 className="font-heading font-semibold text-base">{label}</h2>
        {children}
        <FormError>{error?.message}</FormError>
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>{t("common.cancel")}</Button>
          <Button type="submit" look={danger ? "danger" : "primary"} disabled={busy}>
            {action}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

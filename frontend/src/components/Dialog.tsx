import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { later } from "~/lib/later";
import { Button } from "./Button";
import { FormError, submitting } from "./Fields";
import type { Props } from "./Modal";

/** Open for as long as it is rendered. */
export const Dialog = later(async () => (await import("./Modal")).Modal);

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

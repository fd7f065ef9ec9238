import { Cancel01Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { Dialog } from "~/components/ui/Dialog";

interface Props {
  label: string;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog that fills the window, for diffs. */
export function WideDialog({ label, onClose, children }: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <Dialog label={label} placement="wide" onClose={onClose}>
      <div className="flex shrink-0 items-center gap-2 border-line-subtle border-b py-2 pr-2 pl-4">
        <h2 className="min-w-0 flex-1 truncate font-heading font-semibold text-base">{label}</h2>
        <IconButton icon={Cancel01Icon} label={t("common.close")} onClick={onClose} />
      </div>
      <div className="relative grid min-h-0 flex-1 grid-cols-1 content-start gap-3 overflow-y-auto p-4">{children}</div>
    </Dialog>
  );
}

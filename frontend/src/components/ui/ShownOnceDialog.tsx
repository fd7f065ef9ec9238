import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "./Button";
import { CopyableText } from "./CopyableText";
import { Dialog } from "./Dialog";

interface Props {
  label: string;
  lead: string;
  secret: string;
  copyLabel: string;
  onClose: () => void;
  children?: ReactNode;
}

/** Shows a link or a token that cannot be read again later. */
export function ShownOnceDialog({ label, lead, secret, copyLabel, onClose, children }: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <Dialog label={label} onClose={onClose}>
      <div className="grid grid-cols-1 gap-4 p-6">
        <h2 className="wrap-anywhere font-heading font-semibold text-base">{label}</h2>
        <p className="text-muted">{lead}</p>
        <CopyableText text={secret} label={copyLabel} />
        {children}
        <Button className="justify-self-end" onClick={onClose}>
          {t("common.close")}
        </Button>
      </div>
    </Dialog>
  );
}

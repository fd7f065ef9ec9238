import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Checkbox } from "~/components/ui/Fields";
import type { Erasure } from "./actions";
import type { Session } from "./queries";

interface Props {
  session: Session;
  erasure: Erasure;
  onChange: (erasure: Erasure) => void;
}

/**
 * Checkboxes to also erase the copies that would otherwise remain: a fork's parents and an imported session's original.
 */
export function ErasureChoices({ session, erasure, onChange }: Props): ReactNode {
  const { t } = useTranslation();

  return (
    <>
      {session.fork && (
        <div className="grid gap-1">
          <p className="text-muted">{t("sessions.parentStays")}</p>
          <Checkbox
            label={t("sessions.eraseParents")}
            checked={erasure.withParents === true}
            onChange={(withParents) => onChange({ ...erasure, withParents })}
          />
        </div>
      )}
      {(session.importedFrom || erasure.withParents) && (
        <Checkbox
          label={t("sessions.deleteOriginal")}
          checked={erasure.deleteOriginal === true}
          onChange={(deleteOriginal) => onChange({ ...erasure, deleteOriginal })}
        />
      )}
    </>
  );
}

// What a form says about its draft, and about other people's changes to what it edits.

import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { FormState } from "~/lib/form";
import { Button } from "./Button";
import { FormError } from "./Fields";

/** Above the fields. */
export function RestoredNotice({ form }: { form: FormState }): ReactNode {
  const { t } = useTranslation();
  return (
    form.isRestored && (
      <div role="status" className="flex items-center justify-between gap-2 rounded-lg border border-line-subtle pl-3">
        <p className="py-1 text-muted">{t("forms.restored")}</p>
        <Button look="quiet" onClick={form.discard}>
          {t("forms.discard")}
        </Button>
      </div>
    )
  );
}

/** Above the buttons. */
export function FormProblems({ form: { clashes, error } }: { form: FormState }): ReactNode {
  const { t } = useTranslation();
  if (clashes.length === 0) return <FormError>{error?.message}</FormError>;
  return (
    <div role="alert" className="grid grid-cols-1 gap-3 rounded-lg border border-danger/50 p-3">
      <div>
        <p className="font-medium">{t("forms.clash")}</p>
        <p className="text-muted">{t("forms.settleFirst")}</p>
      </div>
      {clashes.map(({ field, label, theirs, settle }) => (
        <fieldset key={field} className="grid min-w-0 grid-cols-1 gap-2">
          <legend className="mb-1 text-muted">{t("forms.theirs", { label })}</legend>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
          <p tabIndex={0} className="wrap-anywhere max-h-32 overflow-y-auto whitespace-pre-wrap border-l-2 pl-3">
            {theirs || t("forms.empty")}
          </p>
          <div className="flex flex-wrap justify-end gap-2">
            <Button onClick={() => settle("theirs")}>{t("forms.takeTheirs")}</Button>
            <Button onClick={() => settle("mine")}>{t("forms.keepMine")}</Button>
          </div>
        </fieldset>
      ))}
    </div>
  );
}

// What a form says about its draft, and about other people's changes to what it edits.

import clsx from "clsx";
import { type ReactNode, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import type { FormState } from "~/lib/form";
import { Button } from "./Button";
import { FormError } from "./Fields";

/** Above the fields. */
export function RestoredNotice({ form, className }: { form: FormState; className?: string }): ReactNode {
  const { t } = useTranslation();
  return (
    form.isRestored && (
      <div
        role="status"
        className={clsx("flex items-center justify-between gap-2 rounded-lg border border-line-subtle pl-3", className)}
      >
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
  const place = useRef<HTMLDivElement>(null);
  // A save from the keyboard can fail while the end of a long form is out of sight.
  useEffect(() => {
    if (error) place.current?.scrollIntoView({ block: "nearest" });
  }, [error]);
  if (clashes.length === 0)
    return (
      error && (
        <div ref={place}>
          <FormError>{error.message}</FormError>
        </div>
      )
    );
  return (
    <div ref={place} role="alert" className="grid grid-cols-1 gap-3 rounded-lg border border-danger/50 p-3">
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

// A form's notices: a restored draft, a failed save, and conflicts with other people's changes.

import clsx from "clsx";
import { type ReactNode, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import type { FormState } from "~/lib/form";
import { Button } from "./Button";
import { FormError } from "./Fields";

/** Says that a draft was restored. Place it above the fields. */
export function RestoredNotice({ form, className }: { form: FormState; className?: string }): ReactNode {
  const { t } = useTranslation();
  return (
    form.isRestored && (
      <div
        role="status"
        className={clsx("flex items-center justify-between gap-2 rounded-lg border border-line-subtle pl-3", className)}
      >
        <p className="py-1 text-muted">{t("forms.restored")}</p>
        <Button variant="quiet" onClick={form.discard}>
          {t("forms.discard")}
        </Button>
      </div>
    )
  );
}

/** Shows a form's error or its conflicts. Place it above the buttons. */
export function FormProblems({ form: { conflicts, error } }: { form: FormState }): ReactNode {
  const { t } = useTranslation();
  const containerRef = useRef<HTMLDivElement>(null);

  // A save from the keyboard can fail while the end of a long form is out of sight.
  useEffect(() => {
    if (error) containerRef.current?.scrollIntoView({ block: "nearest" });
  }, [error]);

  if (conflicts.length === 0) {
    return (
      error && (
        <div ref={containerRef}>
          <FormError>{error.message}</FormError>
        </div>
      )
    );
  }

  return (
    <div ref={containerRef} role="alert" className="grid grid-cols-1 gap-3 rounded-lg border border-danger/50 p-3">
      <div>
        <p className="font-medium">{t("forms.clash")}</p>
        <p className="text-muted">{t("forms.settleFirst")}</p>
      </div>
      {conflicts.map(({ field, label, theirs, resolve }) => (
        <fieldset key={field} className="grid min-w-0 grid-cols-1 gap-2">
          <legend className="mb-1 text-muted">{t("forms.theirs", { label })}</legend>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
          <p tabIndex={0} className="wrap-anywhere max-h-32 overflow-y-auto whitespace-pre-wrap border-l-2 pl-3">
            {theirs || t("forms.empty")}
          </p>
          <div className="flex flex-wrap justify-end gap-2">
            <Button onClick={() => resolve("theirs")}>{t("forms.takeTheirs")}</Button>
            <Button onClick={() => resolve("mine")}>{t("forms.keepMine")}</Button>
          </div>
        </fieldset>
      ))}
    </div>
  );
}

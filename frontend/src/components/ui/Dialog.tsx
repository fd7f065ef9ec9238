import i18next from "i18next";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import type { FormState } from "~/lib/form";
import { lazyComponent } from "~/lib/lazyComponent";
import { Button } from "./Button";
import { FormError, isTyping, submitHandler } from "./Fields";
import { FormProblems, RestoredNotice } from "./FormNotices";
import { DiscardQuestion, LeaveGuard } from "./LeaveGuard";
import type { Props } from "./Modal";
import { Notice } from "./Notice";
import { dismissToast, showToast } from "./Toasts";

/** Open for as long as it is rendered. */
export const Dialog = lazyComponent(async () => (await import("./Modal")).Modal);

interface FormProps extends Omit<Props, "placement"> {
  action: string;
  danger?: boolean;
  /**
   * From `useForm`. It replaces `busy`, `error` and `onSubmit`, and keeps the input as a draft when the dialog closes.
   */
  form?: FormState;
  busy?: boolean;
  error?: Error | null;
  onSubmit?: (field: (name: string) => string) => void;
  /** At the start of the row of buttons. */
  aside?: ReactNode;
}

/**
 * A dialog with a form. Only Cancel discards the input. Closing it any other way keeps a draft, or asks first if there
 * is no `form`.
 */
export function FormDialog(props: FormProps): ReactNode {
  const { label, action, danger, form, busy = form?.busy, error, onSubmit, onClose, aside, children } = props;
  const { t } = useTranslation();
  const inputState = useRef<"unsent" | "sent">(undefined);
  const [isConfirmingDiscard, setConfirmingDiscard] = useState(false);
  useEffect(() => dismissToast(i18next.t("forms.kept")), []);

  // A deleted item's draft could never be opened again, so it counts as unsaved.
  const isUnsaved = (): boolean => {
    if (form) return form.isGone && form.isChanged;
    return inputState.current === "unsent" || (inputState.current === "sent" && !!error);
  };

  const dismiss = (): void => {
    if (form?.isChanged && !form.isGone) {
      showToast({ title: i18next.t("forms.kept"), detail: i18next.t("forms.keptDetail") }, 4000);
    }
    if (isUnsaved()) setConfirmingDiscard(true);
    else onClose();
  };

  const cancel = (): void => {
    inputState.current = undefined;
    form?.discard();
    onClose();
  };

  const submit = (field: (name: string) => string): void => {
    if (busy) return;
    if (inputState.current) inputState.current = "sent";
    if (onSubmit) onSubmit(field);
    else form?.submit();
  };

  return (
    <Dialog label={label} onClose={dismiss}>
      <form
        className="grid grid-cols-1 gap-4 p-6"
        onSubmit={submitHandler(submit)}
        onInput={(event) => {
          if (isTyping(event)) inputState.current = "unsent";
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || danger) return;
          if (!(event.target instanceof Node && event.currentTarget.contains(event.target))) return;
          event.preventDefault();
          event.currentTarget.requestSubmit();
        }}
      >
        <h2 className="wrap-anywhere -order-2 font-heading font-semibold text-base">{label}</h2>
        {children}
        {/* It is shown first, and comes later so that the dialog does not open with the focus on Discard. */}
        {form && <RestoredNotice form={form} className="-order-1" />}
        {form?.isGone && <Notice tone="error" title={t("forms.gone")} detail={t("forms.goneDetail")} />}
        {form && <FormProblems form={form} />}
        {/* It stays in sight while a long form scrolls. */}
        <div className="sticky bottom-0 -mx-6 -mt-3 -mb-3 flex flex-wrap justify-end gap-2 bg-card px-6 py-3">
          {error && (
            <div className="mb-2 w-full">
              <FormError>{error.message}</FormError>
            </div>
          )}
          {aside && !form?.isGone && <div className="mr-auto">{aside}</div>}
          <Button onClick={cancel}>{t("common.cancel")}</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} disabled={busy}>
            {form?.isGone ? t("forms.saveAsNew") : action}
          </Button>
        </div>
      </form>
      {(!form || form.isGone) && <LeaveGuard isUnsaved={() => !form?.busy && isUnsaved()} />}
      {isConfirmingDiscard && <DiscardQuestion onStay={() => setConfirmingDiscard(false)} onDiscard={cancel} />}
    </Dialog>
  );
}

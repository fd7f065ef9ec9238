import i18next from "i18next";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import type { FormState } from "~/lib/form";
import { later } from "~/lib/later";
import { Button } from "./Button";
import { FormError, isTyping, submitting } from "./Fields";
import { FormProblems, RestoredNotice } from "./FormNotices";
import { DiscardQuestion, LeaveGuard } from "./LeaveGuard";
import type { Props } from "./Modal";
import { Notice } from "./Notice";
import { report, withdraw } from "./Toasts";

/** Open for as long as it is rendered. */
export const Dialog = later(async () => (await import("./Modal")).Modal);

interface FormProps extends Omit<Props, "place"> {
  action: string;
  danger?: boolean;
  /** From `useForm`. It stands in for the three below, and keeps what is typed when the dialog closes. */
  form?: FormState;
  busy?: boolean;
  error?: Error | null;
  onSubmit?: (field: (name: string) => string) => void;
  /** At the start of the row of buttons. */
  aside?: ReactNode;
}

/** Only Cancel gives up what was typed. Without a `form` to keep it, any other way out asks first. */
export function FormDialog(props: FormProps): ReactNode {
  const { label, action, danger, form, busy = form?.busy, error, onSubmit, onClose, aside, children } = props;
  const [{ t }, typing, [isAsking, setAsking]] = [
    useTranslation(),
    useRef<"unsent" | "sent">(undefined),
    useState(false),
  ];
  useEffect(() => withdraw(i18next.t("forms.kept")), []);
  // The draft of something that is gone could never be opened again.
  const isUnsaved = (): boolean =>
    form ? form.isGone && form.isChanged : typing.current === "unsent" || (typing.current === "sent" && !!error);
  const dismiss = (): void => {
    if (form?.isChanged && !form.isGone)
      report({ title: i18next.t("forms.kept"), detail: i18next.t("forms.keptDetail") }, 4000);
    if (isUnsaved()) setAsking(true);
    else onClose();
  };
  const cancel = (): void => {
    typing.current = undefined;
    form?.discard();
    onClose();
  };
  const submit = (field: (name: string) => string): void => {
    if (busy) return;
    typing.current &&= "sent";
    if (onSubmit) onSubmit(field);
    else form?.submit();
  };
  return (
    <Dialog label={label} onClose={dismiss}>
      <form
        className="grid grid-cols-1 gap-4 p-6"
        onSubmit={submitting(submit)}
        onInput={(event) => {
          if (isTyping(event)) typing.current = "unsent";
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || danger) return;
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
        <FormError>{error?.message}</FormError>
        <div className="flex flex-wrap justify-end gap-2">
          {aside && !form?.isGone && <div className="mr-auto">{aside}</div>}
          <Button onClick={cancel}>{t("common.cancel")}</Button>
          <Button type="submit" look={danger ? "danger" : "primary"} disabled={busy}>
            {form?.isGone ? t("forms.saveAsNew") : action}
          </Button>
        </div>
      </form>
      {(!form || form.isGone) && <LeaveGuard isUnsaved={() => !form?.busy && isUnsaved()} />}
      {isAsking && <DiscardQuestion onStay={() => setAsking(false)} onDiscard={cancel} />}
    </Dialog>
  );
}

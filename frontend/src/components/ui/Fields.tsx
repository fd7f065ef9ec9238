// The browser's own controls, which work best with phones and screen readers, in the theme's colours.

import clsx from "clsx";
import type { ComponentProps, FormEvent, ReactNode } from "react";

const FIELD =
  "h-8 min-w-0 rounded-lg border bg-input px-2 disabled:opacity-60 pointer-coarse:h-10 pointer-coarse:text-base";

export function TextField({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return <input className={clsx(FIELD, className)} {...rest} />;
}

export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return <select className={clsx(FIELD, "truncate", className)} {...rest} />;
}

export function TextArea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  return (
    <textarea
      className={clsx("min-w-0 rounded-lg border bg-input p-2 pointer-coarse:text-base", className)}
      {...rest}
    />
  );
}

export function Labelled({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children
    <label className="grid grid-cols-1 gap-1">
      <span className="text-muted">{label}</span>
      {children}
    </label>
  );
}

export function FormError({ children }: { children: ReactNode }): ReactNode {
  return children ? (
    <p role="alert" className="wrap-anywhere text-danger">
      {children}
    </p>
  ) : null;
}

/** Builds a form's `onSubmit`. It prevents the page load, and gives `submit` a function that reads a field by name. */
export function submitHandler(submit: (field: (name: string) => string) => void): ComponentProps<"form">["onSubmit"] {
  return (event) => {
    event.preventDefault();
    // React passes events up through portals, so a dialog's form would also submit the form that opened it.
    event.stopPropagation();
    const fields = new FormData(event.currentTarget);
    submit((name) => String(fields.get(name) ?? ""));
  };
}

export function isTyping({ target }: FormEvent): boolean {
  return (
    target instanceof HTMLTextAreaElement || (target instanceof HTMLInputElement && !/checkbox|radio/.test(target.type))
  );
}

interface CheckboxProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function Checkbox({ label, checked, onChange }: CheckboxProps): ReactNode {
  return (
    <label className="wrap-anywhere flex min-h-6 items-center gap-2">
      <input
        type="checkbox"
        className="size-4 shrink-0 accent-accent"
        checked={checked}
        onChange={() => onChange(!checked)}
      />
      {label}
    </label>
  );
}

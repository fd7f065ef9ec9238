import { type ComponentProps, type ReactNode, useRef } from "react";
import { isTyping, submitting } from "./Fields";
import { LeaveGuard } from "./LeaveGuard";

interface Props extends Omit<ComponentProps<"form">, "onSubmit"> {
  onSubmit: (field: (name: string) => string) => void;
  /** Its last save was refused, so what was typed is still only here. */
  hasFailed: boolean;
}

/** A form on a page that may hold a key, and so has no draft. It asks before typed text is left behind. */
export function PageForm({ onSubmit, hasFailed, children, ...form }: Props): ReactNode {
  const typing = useRef<"unsent" | "sent">(undefined);
  const submit = (field: (name: string) => string): void => {
    typing.current &&= "sent";
    onSubmit(field);
  };
  return (
    <form
      {...form}
      onSubmit={submitting(submit)}
      onInput={(event) => {
        if (isTyping(event)) typing.current = "unsent";
      }}
    >
      {children}
      <LeaveGuard isUnsaved={() => typing.current === "unsent" || (typing.current === "sent" && hasFailed)} />
    </form>
  );
}

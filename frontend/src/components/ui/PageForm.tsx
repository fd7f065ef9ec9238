import { type ComponentProps, type ReactNode, useRef } from "react";
import { isTyping, submitHandler } from "./Fields";
import { LeaveGuard } from "./LeaveGuard";

interface Props extends Omit<ComponentProps<"form">, "onSubmit"> {
  onSubmit: (field: (name: string) => string) => void;
  /** The last save failed, so the input is still unsaved. */
  hasFailed: boolean;
}

/** A form that may hold a secret, and so keeps no draft. It asks before the user leaves with unsaved input. */
export function PageForm({ onSubmit, hasFailed, children, ...form }: Props): ReactNode {
  const inputState = useRef<"unsent" | "sent">(undefined);
  const submit = (field: (name: string) => string): void => {
    if (inputState.current) inputState.current = "sent";
    onSubmit(field);
  };
  return (
    <form
      {...form}
      onSubmit={submitHandler(submit)}
      onInput={(event) => {
        if (isTyping(event)) inputState.current = "unsent";
      }}
    >
      {children}
      <LeaveGuard isUnsaved={() => inputState.current === "unsent" || (inputState.current === "sent" && hasFailed)} />
    </form>
  );
}

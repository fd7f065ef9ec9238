import type { ComponentProps, ReactNode } from "react";
import { Button } from "~/components/ui/Button";
import { KeyHint } from "~/components/ui/KeyHint";
import { useAnswerDelay } from "./useAnswerDelay";

interface Props extends ComponentProps<typeof Button> {
  /** The shortcut that presses it in the inbox. */
  keys: string[];
}

/** A button that does nothing just after it has appeared or moved. It keeps its look, so a list does not flicker. */
export function AnswerButton({ keys, onClick, children, ...button }: Props): ReactNode {
  const isEnabled = useAnswerDelay();
  return (
    <Button
      {...button}
      ignoreDoubleClick
      aria-disabled={!isEnabled}
      onClick={isEnabled ? onClick : (event) => event.preventDefault()}
    >
      {children}
      <KeyHint keys={keys} />
    </Button>
  );
}

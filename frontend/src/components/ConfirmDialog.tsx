import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { FormDialog } from "./Dialog";

interface Props {
  label: string;
  action: string;
  effect: string;
  run: () => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
}

/** Asks before something is removed, and stays open with the cause if that fails. */
export function ConfirmDialog({ effect, run, children, ...dialog }: Props): ReactNode {
  const { isPending, error, mutate } = useMutation({ mutationFn: run, onSuccess: dialog.onClose });
  return (
    <FormDialog {...dialog} danger busy={isPending} error={error} onSubmit={() => mutate()}>
      <p className="text-muted">{effect}</p>
      {children}
    </FormDialog>
  );
}

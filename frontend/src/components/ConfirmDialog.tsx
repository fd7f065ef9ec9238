import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { FormDialog } from "./Dialog";
import { type Used, Uses, usesQuery } from "./Uses";

interface Props {
  label: string;
  action: string;
  effect: string;
  /** What is removed, if other things can use it. */
  used?: Used;
  run: () => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
}

/** Asks before something is removed, and stays open with the cause if that fails. */
export function ConfirmDialog({ effect, used, run, children, ...dialog }: Props): ReactNode {
  const { isPending, error, mutate } = useMutation({ mutationFn: run, onSuccess: dialog.onClose });
  const { data: uses = [], isLoading } = useQuery({ ...usesQuery(used), enabled: !!used });
  const busy = isPending || isLoading || uses.some(({ blocks }) => blocks);
  return (
    <FormDialog {...dialog} danger busy={busy} error={error} onSubmit={() => mutate()}>
      <p className="text-muted">{effect}</p>
      <Uses uses={uses} />
      {children}
    </FormDialog>
  );
}

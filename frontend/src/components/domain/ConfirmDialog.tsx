import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { FormDialog } from "~/components/ui/Dialog";
import { type DependencyTarget, Dependents, dependentsQuery } from "./Dependents";

interface Props {
  label: string;
  action: string;
  effect: string;
  /** The item being removed, if others can depend on it. The dialog then lists them. */
  dependentsOf?: DependencyTarget;
  run: () => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
}

/** Asks before something is removed, and stays open with the cause if that fails. */
export function ConfirmDialog({ effect, dependentsOf, run, children, ...dialog }: Props): ReactNode {
  const { isPending, error, mutate } = useMutation({ mutationFn: run, onSuccess: dialog.onClose });
  const { data: dependents = [], isLoading } = useQuery({ ...dependentsQuery(dependentsOf), enabled: !!dependentsOf });
  const busy = isPending || isLoading || dependents.some(({ blocks }) => blocks);
  return (
    <FormDialog {...dialog} danger busy={busy} error={error} onSubmit={() => mutate()}>
      <p className="wrap-anywhere text-muted">{effect}</p>
      <Dependents uses={dependents} />
      {children}
    </FormDialog>
  );
}

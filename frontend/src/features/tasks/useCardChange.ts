import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { refresh } from "~/lib/api/queries";
import { boardQuery } from "./queries";

/** Sends requests that change a card, in order. Each is pending until the board shows its result. */
export function useCardChange(id: string): UseMutationResult<unknown, Error, () => Promise<unknown>> {
  return useMutation({
    scope: { id: `card ${id}` },
    mutationFn: (request: () => Promise<unknown>) => request(),
    onSettled: () => refresh(boardQuery().queryKey),
  });
}

import { useMutation } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { boardQuery, type Column, type Task } from "./queries";

/** `above` is the card that it goes just below, if any. */
export type Move = (task: Task, column: Column, above: Task | undefined) => void;

interface Pending {
  id: string;
  column: Column;
  above: Task | undefined;
}

/** Applies pending moves to the board, so that they show at once. A move that fails is undone. */
export function useMoves(saved: Task[]): [Task[], Move] {
  const { t } = useTranslation();
  const [pending, setPending] = useState<Pending[]>([]);

  const { mutate } = useMutation({
    // Moves are sent one at a time, because each may refer to where the previous one put a card.
    scope: { id: "moves" },
    mutationFn: ({ id, column, above }: Pending) =>
      call(api.POST("/api/tasks/{id}/move", { params: { path: { id } }, body: { column, afterId: above?.id ?? "" } })),
    onError: (error) => reportFailure(t("tasks.notMoved"), error),
    onSettled: (_, __, move) => {
      void refresh(boardQuery().queryKey).then(() => setPending((moves) => moves.filter((other) => other !== move)));
    },
  });

  const tasks = useMemo(() => {
    const moved = (task: Task): Task => {
      const move = pending.findLast(({ id }) => id === task.id);
      const first = -Number.MAX_SAFE_INTEGER - (move ? 2 * pending.indexOf(move) : 0);
      return move ? { ...task, column: move.column, order: [...(move.above?.order ?? []), first] } : task;
    };
    return pending.length > 0 ? saved.map(moved) : saved;
  }, [saved, pending]);

  const move: Move = ({ id }, column, above) => {
    const next = { id, column, above };
    setPending((moves) => [...moves, next]);
    mutate(next);
  };

  return [tasks, move];
}

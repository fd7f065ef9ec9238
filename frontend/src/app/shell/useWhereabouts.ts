import { useLocation } from "@tanstack/react-router";
import { locate, type Whereabouts } from "~/app/navigation";

export function useWhereabouts(): Partial<Whereabouts> {
  return locate(useLocation({ select: ({ pathname }) => pathname })) ?? {};
}

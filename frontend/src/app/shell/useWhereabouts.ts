import { useLocation } from "@tanstack/react-router";
import { locate, type Whereabouts } from "~/app/navigation";
import { usePlaces } from "./usePlaces";

export function useWhereabouts(): Partial<Whereabouts> {
  const found = locate(useLocation({ select: ({ pathname }) => pathname }));
  return { part: found?.part, place: usePlaces().find(({ name }) => name === found?.place.name) };
}

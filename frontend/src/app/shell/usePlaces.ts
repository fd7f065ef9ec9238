import { useMemo } from "react";
import { PLACES, type Place } from "~/app/navigation";
import { usePerson } from "~/lib/people";
import { hasRole } from "~/lib/rights";

/** The places, with only the parts that the signed-in person can open. */
export function usePlaces(): Place[] {
  const { role, hasPeople } = usePerson();
  return useMemo(
    () =>
      PLACES.flatMap((place): Place[] => {
        const [first, ...rest] = place.parts.filter(
          (part) => hasRole(role, part.role) && (hasPeople || !part.needsPeople),
        );
        return first ? [{ ...place, parts: [first, ...rest] }] : [];
      }),
    [role, hasPeople],
  );
}

import { createContext, use, useEffect, useState } from "react";

const DELAY_MS = 600;

/** Where a request stands in a list. When that changes, the delay begins again. */
export const ListPlace = createContext("");

/** False at first. The next request appears where the last one was, and a double click must not answer both. */
export function useAnswerDelay(): boolean {
  const place = use(ListPlace);
  const [settledPlace, setSettledPlace] = useState<string>();

  useEffect(() => {
    const timer = setTimeout(() => setSettledPlace(place), DELAY_MS);
    return () => {
      clearTimeout(timer);
      setSettledPlace(undefined);
    };
  }, [place]);

  return settledPlace === place;
}

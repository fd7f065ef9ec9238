import { useEffect, useState } from "react";

const DELAY_MS = 600;

/** False at first. The next request appears where the last one was, and a double click must not answer both. */
export function useAnswerDelay(): boolean {
  const [isOver, setOver] = useState(false);

  useEffect(() => {
    const timer = setTimeout(() => setOver(true), DELAY_MS);
    return () => clearTimeout(timer);
  }, []);

  return isOver;
}

import { useEffect, useState } from "react";

const PAUSE_MS = 300;

/** A JSON value as it was when it last stayed the same for a moment, for a request that follows typing. */
export function useDebounced<T>(value: T): { value: T; isBehind: boolean } {
  const text = JSON.stringify(value);
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return { value: JSON.parse(settled), isBehind: settled !== text };
}

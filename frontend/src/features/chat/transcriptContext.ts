import { createContext } from "react";

interface Transcript {
  /** The position in the log, if the past is shown. */
  at?: number;
  /** A message box is beside it, for quotations to go into. */
  hasComposer?: boolean;
}

export const TranscriptContext = createContext<Transcript>({});

import { createContext, type ReactNode } from "react";
import type { Schemas } from "~/lib/api/client";

export interface RetryMenuProps {
  /** The backend and the model of the turn to retry. */
  backend: string;
  model: string;
  anchor: HTMLElement;
  onChoose: (choice: { backendOverride: string; model: string }) => void;
  onClose: () => void;
}

/** What a page adds to a chat's turns. It must keep its identity, or every turn renders again. */
export interface TurnControls {
  RetryMenu: (props: RetryMenuProps) => ReactNode;
  ReadAloud: (props: { id: string; markdown: string }) => ReactNode;
  Rating: (props: { run: Schemas["Run"]; onSaveAsTest: () => void }) => ReactNode;
  ReplayDialog: (props: { run: Schemas["Run"]; onClose: () => void }) => ReactNode;
  SaveAsTestDialog: (props: { turn: Schemas["Turn"]; reply: string; onClose: () => void }) => ReactNode;
}

interface Transcript {
  /** The position in the log, if the past is shown. */
  at?: number;
  /** The chat of the message box beside it, for quotations to go into. */
  composer?: string;
  controls?: TurnControls;
  isBackendDown?: boolean;
  /** The person can read the chat, and not take part. */
  isReadOnly?: boolean;
  /** The chat is someone else's, so showing a version does not make it the current one. */
  isOfAnother?: boolean;
  /** The agent is a confined program, for which Studio can run a command outside the sandbox. */
  canRunOutside?: boolean;
  /** Shows another version of the chat in place of this one. Without it, versions are only counted. */
  onVersion?: (sessionKey: string) => unknown;
}

export const TranscriptContext = createContext<Transcript>({});

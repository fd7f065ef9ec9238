// What the pane beside a chat shows: the chat's changes, or the files of its folder.

import { createStore } from "./store";

export interface FolderPaneState {
  sessionKey: string;
  tab: "changes" | "files";
  /** The turn whose changes were asked for. */
  runId?: string;
  /** By default, the whole chat's changes are shown. */
  extent?: "turn" | "chat";
  /** The open file, or with a final slash the open folder. */
  path?: string;
  /** It covers the chat, as it always does in a narrow window. */
  isWide?: boolean;
}

/** Undefined while it is closed. It shows only beside the chat that it names. */
export const folderPane = createStore<FolderPaneState | undefined>(undefined);

/** What is left out stays as it was for this chat. */
export function showInFolderPane(next: FolderPaneState): void {
  const current = folderPane.get();
  folderPane.set(current?.sessionKey === next.sessionKey ? { ...current, ...next } : next);
}

// What has been typed and not sent, for each session. The text outlasts a reload.

import { useSyncExternalStore } from "react";
import { recall, remember } from "~/lib/remembered";
import { createStore } from "~/lib/store";

export interface Draft {
  text: string;
  files: File[];
}

export const BLANK: Draft = { text: "", files: [] };

const drafts = new Map<string, Draft>();
const edits = createStore(0);

export function getDraft(session: string): Draft {
  const draft = drafts.get(session) ?? { text: recall(`draft.${session}`) ?? "", files: [] };
  drafts.set(session, draft);
  return draft;
}

export function setDraft(session: string, draft: Draft): void {
  drafts.set(session, draft);
  remember(`draft.${session}`, draft.text);
  edits.set(edits.get() + 1);
}

export function useDraft(session: string): Draft {
  return useSyncExternalStore(edits.subscribe, () => getDraft(session));
}

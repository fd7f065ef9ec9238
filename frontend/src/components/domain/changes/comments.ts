// Comments on a diff's lines. They are a draft until they are sent together.

import i18next from "i18next";
import { dropDraft, readDraft, saveDraft, useDraft } from "~/lib/drafts";
import type { DiffLine } from "./diffLines";

export interface LineComment {
  path: string;
  /** The line's number in the old file if it was removed, and otherwise in the new one. */
  line: number;
  isRemoved: boolean;
  /** The line's text. */
  quote: string;
  text: string;
}

export interface Comments {
  all: LineComment[];
  /** Adds the comment, or changes the one on the same line. */
  save: (comment: LineComment) => void;
  remove: (comments: LineComment[]) => void;
}

const MAX_QUOTE = 300;

export function blankComment(path: string, { before, after, text }: DiffLine): LineComment {
  return {
    path,
    line: after ?? before ?? 0,
    isRemoved: after === undefined,
    quote: text.slice(0, MAX_QUOTE),
    text: "",
  };
}

export function commentKey({ path, line, isRemoved, quote }: LineComment): string {
  return JSON.stringify([path, line, isRemoved, quote]);
}

export function commentPlace({ path, line, isRemoved }: LineComment): string {
  return i18next.t(isRemoved ? "changes.comments.removedPlace" : "changes.comments.place", { path, line });
}

export function commentsMessage(comments: LineComment[]): string {
  const inOrder = comments.toSorted((one, other) => one.path.localeCompare(other.path) || one.line - other.line);
  const paragraphs = inOrder.map((comment) => `${commentPlace(comment)}\n> ${comment.quote}\n\n${comment.text.trim()}`);
  return [i18next.t("changes.comments.intro"), ...paragraphs].join("\n\n");
}

export function useComments(draft: string, about: string | undefined): Comments {
  const all = useDraft<LineComment[]>(draft) ?? [];
  const stored = (): LineComment[] => readDraft<LineComment[]>(draft) ?? [];

  const save = (comment: LineComment): void => {
    const byKey = new Map([...stored(), comment].map((each) => [commentKey(each), each]));
    saveDraft(draft, [...byKey.values()], { about });
  };

  const remove = (comments: LineComment[]): void => {
    const keys = new Set(comments.map(commentKey));
    const left = stored().filter((comment) => !keys.has(commentKey(comment)));
    if (left.length > 0) saveDraft(draft, left, { about });
    else dropDraft(draft);
  };

  return { all, save, remove };
}

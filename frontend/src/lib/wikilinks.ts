import { createContext } from "react";
import type { Schemas } from "./api";

/** The first group is the target, and the second what is shown in its place. */
export const WIKILINK = /\[\[([^[\]|#\n]+)(?:#[^[\]|\n]*)?(?:\|([^[\]\n]*))?\]\]/g;

/** A note's links as the server resolved them, and how to follow one. */
export interface Wikilinks {
  links: Schemas["Wikilink"][];
  open: (path: string) => void;
}

export const WikilinkContext = createContext<Wikilinks | undefined>(undefined);

/** Null if it is broken, and undefined if it is not known for a link. */
export function pathOf({ links }: Wikilinks, target: string): string | null | undefined {
  return links.find((link) => link.target === target.trim())?.path;
}

/** What the server calls the target of an ordinary link. */
export function targetOf(href: string): string {
  const [path = ""] = href.split("#");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

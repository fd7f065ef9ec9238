// The `[[wikilink]]` syntax, shared by the editor and the Markdown renderer.

import { createContext } from "react";
import type { Schemas } from "~/lib/api/client";

/** The first group is the target, and the second what is shown in its place. */
export const WIKILINK = /\[\[([^[\]|#\n]+)(?:#[^[\]|\n]*)?(?:\|([^[\]\n]*))?\]\]/g;

/** A note's links as the server resolved them, and how to follow one. */
export interface Wikilinks {
  links: Schemas["Wikilink"][];
  open: (path: string) => void;
}

export const WikilinkContext = createContext<Wikilinks | undefined>(undefined);

/**
 * The path that a link points to. It is null for a broken link, and undefined for a target that the server did not
 * list.
 */
export function wikilinkPath({ links }: Wikilinks, target: string): string | null | undefined {
  return links.find((link) => link.target === target.trim())?.path;
}

/** Converts a Markdown link's `href` to the target name that the server uses. */
export function wikilinkTarget(href: string): string {
  const [path = ""] = href.split("#");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

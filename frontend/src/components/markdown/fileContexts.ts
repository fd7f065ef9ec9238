import { createContext } from "react";

/** Opens a file of a chat's folder beside the chat. Without it, a link to a file downloads it. */
export const FileOpenerContext = createContext<{ sessionKey: string; open: (path: string) => void } | undefined>(
  undefined,
);

/** For a Markdown file, whose links are relative to itself: finds the file that a link names. */
export const DocumentContext = createContext<((link: string) => { path: string; href: string }) | undefined>(undefined);

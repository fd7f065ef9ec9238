// The pages in docs/, in the order of the README's table.

import readme from "@repository/README.md?raw";

export interface DocPage {
  name: string;
  title: string;
  summary: string;
  text: string;
}

const FILES = import.meta.glob<string>("@repository/docs/*.md", { query: "?raw", import: "default", eager: true });
const ROW = /^\| \[(.+)\]\(docs\/([\w-]+)\.md\) \| (.+) \|$/gm;

export function textOf(name: string): string | undefined {
  return Object.entries(FILES).find(([path]) => path.endsWith(`/${name}.md`))?.[1];
}

export const PAGES: DocPage[] = [...readme.matchAll(ROW)].map(([, title = "", name = "", summary = ""]) => ({
  name,
  title,
  summary,
  text: textOf(name) ?? "",
}));

/** The page and the heading that a link from one page to another leads to. */
export function targetOf(href: string): { page?: string; hash?: string } | undefined {
  const [whole, page, hash] = /^(?:([\w-]+)\.md)?(?:#(.+))?$/.exec(href) ?? [];
  return whole ? { page, hash } : undefined;
}

/** A heading's anchor, as code hosts make it. */
export function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
}

import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

const MAX_SHOWN = 3;

/** A chat's first tags, each leading to all the chats that have it. */
export function SessionTags({ tags }: { tags: string[] }): ReactNode {
  return (
    <span className="flex shrink-0 items-center gap-1 text-muted text-xs empty:hidden max-lg:hidden">
      {tags.slice(0, MAX_SHOWN).map((tag) => (
        <Link
          key={tag}
          to="/session-history"
          search={{ tag }}
          className="max-w-28 truncate rounded-md border px-1.5 leading-6 hover:text-text"
        >
          #{tag}
        </Link>
      ))}
      {tags.length > MAX_SHOWN && <span title={tags.slice(MAX_SHOWN).join(", ")}>+{tags.length - MAX_SHOWN}</span>}
    </span>
  );
}

import { useNavigate } from "@tanstack/react-router";
import { MEMORY_PREFIX } from "./queries";

/** Opens the target of a wikilink, which is a knowledge page or a memory file. */
export function useOpenWikilink(profile: string | undefined): (target: string) => void {
  const navigate = useNavigate();
  return (target) =>
    void (target.startsWith(MEMORY_PREFIX)
      ? navigate({ to: "/memory", search: { profile, path: target.slice(MEMORY_PREFIX.length).split("#")[0] } })
      : navigate({ to: "/knowledge", search: { profile, path: target } }));
}

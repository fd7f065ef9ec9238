import { useLocation, useNavigate } from "@tanstack/react-router";
import { useEffect } from "react";

declare module "@tanstack/react-router" {
  interface HistoryState {
    /** What followed the `#` of a sign-in link. */
    linkCode?: string;
  }
}

/** The secret in a link. It moves from the address bar to the tab's history state, so a reload still has it. */
export function useLinkCode(): string {
  const { hash, state } = useLocation();
  const navigate = useNavigate();
  useEffect(() => {
    if (hash) void navigate({ to: ".", replace: true, state: { linkCode: hash } });
  }, [hash, navigate]);
  return hash || (state.linkCode ?? "");
}

import { useNavigate } from "@tanstack/react-router";
import { NEW } from "~/features/chat/queries";
import { prefer, preferences } from "~/lib/preferences";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { hasSideChat, hasTerminal, isFocused, overlay } from "./layout";
import { NUMBERED } from "./screens";

export const TOGGLES = {
  sidebar: () => prefer({ sidebarHidden: !preferences.get().sidebarHidden }),
  focus: () => isFocused.set(!isFocused.get()),
  terminal: () => hasTerminal.set(!hasTerminal.get()),
  sideChat: () => hasSideChat.set(!hasSideChat.get()),
};

export function useShellShortcuts(): void {
  const [navigate, keys] = [useNavigate(), SHORTCUTS.anywhere];
  useShortcut(keys.palette, () => overlay.set(overlay.get() === "palette" ? undefined : "palette"));
  useShortcut(keys.list, () => overlay.set("shortcuts"));
  useShortcut(keys.settings, () => navigate({ to: "/settings" }));
  useShortcut(keys.toChat, () => navigate({ to: "/chat" }));
  useShortcut(keys.newChat, () =>
    navigate({ to: "/chat/$sessionKey", params: { sessionKey: NEW }, search: { at: undefined } }),
  );
  useShortcut(keys.sidebar, TOGGLES.sidebar);
  useShortcut(keys.focus, TOGGLES.focus);
  useShortcut(keys.terminal, TOGGLES.terminal);
  useShortcut(keys.sideChat, TOGGLES.sideChat);
  useShortcut(
    NUMBERED.map((screen) => screen.keys),
    (pressed) => navigate({ to: NUMBERED.find((screen) => screen.keys === pressed)?.to ?? "/" }),
  );
}

import { useNavigate } from "@tanstack/react-router";
import { shortcutOf } from "~/app/navigation";
import { isFocusMode, isSideChatOpen, isTerminalOpen, overlay } from "~/app/shellState";
import { NEW_SESSION } from "~/features/chat/queries";
import { usePerson } from "~/lib/people";
import { preferences, setPreferences } from "~/lib/preferences";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { usePlaces } from "./usePlaces";

export const TOGGLES = {
  sidebar: () => setPreferences({ sidebarHidden: !preferences.get().sidebarHidden }),
  focus: () => isFocusMode.set(!isFocusMode.get()),
  terminal: () => isTerminalOpen.set(!isTerminalOpen.get()),
  sideChat: () => isSideChatOpen.set(!isSideChatOpen.get()),
};

export function useShellShortcuts(): void {
  const navigate = useNavigate();
  const keys = SHORTCUTS.anywhere;
  const places = usePlaces();
  const { isAdmin, canAct } = usePerson();
  useShortcut(keys.palette, () => overlay.set(overlay.get() === "palette" ? undefined : "palette"));
  useShortcut(keys.list, () => overlay.set("shortcuts"));
  useShortcut(keys.settings, () => navigate({ to: "/settings" }));
  useShortcut(keys.toChat, () => navigate({ to: "/chat" }));
  useShortcut(keys.newChat, () =>
    navigate({ to: "/chat/$sessionKey", params: { sessionKey: NEW_SESSION }, search: { at: undefined } }),
  );
  useShortcut(keys.sidebar, TOGGLES.sidebar);
  useShortcut(keys.focus, TOGGLES.focus);
  useShortcut(keys.terminal, isAdmin && TOGGLES.terminal);
  useShortcut(keys.sideChat, canAct && TOGGLES.sideChat);
  useShortcut(places.map(shortcutOf), (pressed) =>
    navigate({ to: places.find((place) => shortcutOf(place) === pressed)?.parts[0].path ?? "/" }),
  );
}

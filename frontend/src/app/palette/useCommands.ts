// The palette's actions and screens.

import {
  Add01Icon,
  ApiIcon,
  Clock01Icon,
  Delete02Icon,
  GitCompareIcon,
  KeyboardIcon,
  NeuralNetworkIcon,
  PaintBoardIcon,
  PlayIcon,
  SidebarLeftIcon,
  TranslateIcon,
} from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type NavigateOptions, useLocation, useNavigate, useParams } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { API_REFERENCE_PAGE, locate, shortcutOf } from "~/app/navigation";
import { requestedAction } from "~/app/requestedAction";
import { useMissingRequirements } from "~/app/requirements";
import { useSupportsTimeTravel, useTimeTravel } from "~/app/shell/TimeBar";
import { usePlaces } from "~/app/shell/usePlaces";
import { TOGGLES } from "~/app/shell/useShellShortcuts";
import { overlay } from "~/app/shellState";
import type { Action } from "~/components/ui/Menu";
import { folderActionsOf } from "~/features/changes/chatActions";
import { NEW_SESSION } from "~/features/chat/queries";
import { replayActionsOf } from "~/features/replays/chatActions";
import { sessionQuery } from "~/features/sessions/queries";
import { useSessionActions } from "~/features/sessions/useSessionActions";
import { shareActionsOf } from "~/features/sharing/shareActions";
import { THEMES, theme } from "~/lib/appearance";
import { useAsOf } from "~/lib/asOf";
import { language } from "~/lib/i18n";
import { LANGUAGE_NAMES, LANGUAGES } from "~/lib/languages";
import { usePerson } from "~/lib/people";
import { hasRole } from "~/lib/rights";
import { keysLabel } from "~/lib/shortcuts";
import type { Entry, Group } from "./ranking";

/** Each is the label of an action that its page takes with `useRequestedActions`, and the role that it needs. */
const CREATIONS = [
  ["tasks.new", "/tasks", "member"],
  ["board.rules.title", "/tasks", "member"],
  ["projects.new", "/projects", "admin"],
  ["jobs.new", "/jobs", "member"],
  ["triggers.new", "/triggers", "member"],
  ["webhooks.new", "/webhooks", "member"],
  ["agents.new", "/agents", "admin"],
  ["crews.new", "/crews", "member"],
  ["suites.new", "/suites", "member"],
  ["suites.import", "/suites", "member"],
  ["budgets.new", "/budgets", "admin"],
  ["knowledge.new", "/knowledge", "admin"],
  ["patterns.new", "/patterns", "admin"],
  ["skills.add", "/skills", "admin"],
  ["profiles.new", "/profiles", "admin"],
] as const;

function group(name: string, entries: Omit<Entry, "id">[]): Group {
  return { name, entries: entries.map((entry, index) => ({ ...entry, id: `${name} ${index}` })) };
}

function useOpenChatActions(): Action[] {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { sessionKey = NEW_SESSION } = useParams({ strict: false });
  const isInDebugger = useLocation().pathname.endsWith("/debug");
  const at = useAsOf();
  const session = useQuery({ ...sessionQuery(sessionKey, at), enabled: sessionKey !== NEW_SESSION }).data;
  const { actionsFor } = useSessionActions();
  const person = usePerson();
  if (!session || sessionKey === NEW_SESSION) return [];

  // The chat's page runs them, because a dialog that one opens must outlast the palette.
  const pageActions = [
    ...shareActionsOf(session, at, person),
    ...folderActionsOf(session, at, person),
    ...replayActionsOf(session, at, person),
  ].map(({ label, icon }) => ({ label: t(label), icon }));
  const actions = (isInDebugger ? [] : [...actionsFor(session), ...pageActions]).map(
    (action): Action => ({ ...action, run: () => requestedAction.set(action.label) }),
  );
  const left = session.fork?.parent;
  if (left) {
    const run = () => navigate({ to: "/compare/$left/$right", params: { left, right: sessionKey } });
    actions.push({ label: t("forks.comparing"), icon: GitCompareIcon, run });
  }
  return actions;
}

export function useCommands(): Record<"actions" | "places" | "parts" | "openChat" | "appearance", Group> {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const at = useAsOf();
  const missing = useMissingRequirements();
  const canTravel = useSupportsTimeTravel();
  const travel = useTimeTravel();
  const places = usePlaces();
  const { role, isAdmin, canAct } = usePerson();
  const goTo = (address: NavigateOptions) => () => navigate(address);

  const startWork = async (): Promise<void> => {
    if (at !== undefined) await navigate({ to: "/tasks", search: { at: undefined } });
    overlay.set("startWork");
  };

  const creations = CREATIONS.filter(
    ([, path, required]) => hasRole(role, required) && (!missing.home || locate(path)?.part.needs !== "home"),
  ).map(([label, to]) => ({
    label: t(label),
    keywords: label === "jobs.new" ? t("places.schedules") : undefined,
    icon: Add01Icon,
    run: () => navigate({ to, search: { at: undefined } }).then(() => requestedAction.set(t(label))),
  }));

  const timeTravel =
    at === undefined
      ? { label: t("time.travel"), icon: Clock01Icon, run: () => travel.goToTime() }
      : { label: t("time.now"), icon: Clock01Icon, run: () => travel.go(undefined) };

  const parts = places
    .flatMap((place) =>
      place.parts.map((part) => ({
        label: t(`screens.${part.name}`),
        detail: t(`places.${place.name}`),
        // With the address, a screen is also found by a word of its URL.
        keywords: `${t(`places.${place.name}`)} ${part.path}`,
        icon: place.icon,
        run: () => navigate({ to: part.path }),
      })),
    )
    .filter(({ label, detail }) => label !== detail);

  return {
    actions: group(t("palette.groups.actions"), [
      ...(canAct
        ? [
            {
              label: t("sessions.new"),
              icon: Add01Icon,
              run: goTo({ to: "/chat/$sessionKey", params: { sessionKey: NEW_SESSION } }),
            },
            {
              label: t("work.start"),
              keywords: `${t("work.mission")} ${t("work.crewRun")}`,
              icon: PlayIcon,
              run: startWork,
            },
          ]
        : []),
      ...creations,
      ...(canTravel ? [timeTravel] : []),
      { label: t("shortcuts.title"), icon: KeyboardIcon, run: () => overlay.set("shortcuts") },
    ]),
    places: group(
      t("palette.groups.places"),
      places.map((place) => ({
        label: t(`places.${place.name}`),
        detail: keysLabel(shortcutOf(place)),
        icon: place.icon,
        run: () => navigate({ to: place.parts[0].path }),
      })),
    ),
    parts: group(t("palette.groups.screens"), [
      ...parts,
      {
        label: t("screens.reference"),
        icon: ApiIcon,
        run: goTo({ to: "/docs/$page", params: { page: API_REFERENCE_PAGE } }),
      },
      ...(canAct
        ? [
            {
              label: t("trash.title"),
              detail: t("screens.files"),
              icon: Delete02Icon,
              run: goTo({ to: "/files", search: { trash: true } }),
            },
          ]
        : []),
      ...(isAdmin
        ? [
            {
              label: t("knowledge.graph"),
              icon: NeuralNetworkIcon,
              run: goTo({ to: "/knowledge", search: { tab: "graph" } }),
            },
          ]
        : []),
    ]),
    openChat: group(t("palette.groups.openChat"), useOpenChatActions()),
    appearance: group(t("appearance.title"), [
      ...(["sidebar", "focus", "sideChat", "terminal"] as const)
        .filter((id) => (id !== "terminal" || isAdmin) && (id !== "sideChat" || canAct))
        .map((id) => ({
          label: t(`shortcuts.names.${id}`),
          icon: SidebarLeftIcon,
          run: TOGGLES[id],
        })),
      ...THEMES.map((id) => ({
        label: t("palette.theme", { name: t(`appearance.themes.${id}`) }),
        keywords: id === "hermes-light" || id === "system" ? undefined : t("palette.dark"),
        icon: PaintBoardIcon,
        run: () => theme.set(id),
      })),
      ...LANGUAGES.map((id) => ({
        label: t("palette.language", { name: LANGUAGE_NAMES[id] }),
        icon: TranslateIcon,
        run: () => language.set(id),
      })),
    ]),
  };
}

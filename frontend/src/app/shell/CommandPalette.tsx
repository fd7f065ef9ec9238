// The command palette: its entries and its search.

import {
  Add01Icon,
  ApiIcon,
  BubbleChatIcon,
  Bug01Icon,
  Delete02Icon,
  GitCompareIcon,
  NeuralNetworkIcon,
  PaintBoardIcon,
  Search01Icon,
  Settings02Icon,
  SidebarLeftIcon,
  TranslateIcon,
} from "@hugeicons/core-free-icons";
import { useInfiniteQuery } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { Command } from "cmdk";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { API_REFERENCE_PAGE, SCREENS, SETTINGS_SECTIONS } from "~/app/navigation";
import { Icon } from "~/components/ui/Icon";
import type { Action } from "~/components/ui/Menu";
import { NEW_SESSION } from "~/features/chat/queries";
import { searchQuery } from "~/features/search/queries";
import { sessionsQuery, titleOf } from "~/features/sessions/queries";
import { THEMES, theme } from "~/lib/appearance";
import { LANGUAGE_NAMES, LANGUAGES, language } from "~/lib/i18n";
import { TOGGLES } from "./useShellShortcuts";

const SHOWN_IN_GROUP = 30;

type Entry = Action & { id: string };

function useEntries(search: string): Record<string, Entry[]> {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const sessions = useInfiniteQuery(sessionsQuery()).data ?? [];
  const current = useParams({ strict: false }).sessionKey;
  const hits = useInfiniteQuery({ ...searchQuery(search), enabled: !!search.trim() }).data ?? [];
  const parent = sessions.find(({ key }) => key === current)?.fork?.parent;
  const open = (sessionKey: string) => () => navigate({ to: "/chat/$sessionKey", params: { sessionKey } });

  const timeTravelEntries = (): Entry[] => {
    if (!current || current === NEW_SESSION) return [];

    const entries: Entry[] = [
      {
        id: "debugger",
        label: t("debugger.open"),
        icon: Bug01Icon,
        run: () => navigate({ to: "/chat/$sessionKey/debug", params: { sessionKey: current } }),
      },
    ];

    if (parent) {
      entries.push({
        id: "compare",
        label: t("forks.comparing"),
        icon: GitCompareIcon,
        run: () => navigate({ to: "/compare/$left/$right", params: { left: parent, right: current } }),
      });
    }
    return entries;
  };

  return {
    [t("palette.screens")]: [
      { id: NEW_SESSION, label: t("sessions.new"), icon: Add01Icon, run: open(NEW_SESSION) },
      ...SCREENS.map(({ name, to, icon }) => ({
        id: to,
        label: t(`screens.${name}`),
        icon,
        run: () => navigate({ to }),
      })),
      ...SETTINGS_SECTIONS.map((section) => ({
        id: section,
        label: `${t("screens.settings")}: ${t(`sections.${section}`)}`,
        icon: Settings02Icon,
        run: () => navigate({ to: "/settings/$section", params: { section } }),
      })),
      {
        id: API_REFERENCE_PAGE,
        label: t("screens.reference"),
        icon: ApiIcon,
        run: () => navigate({ to: "/docs/$page", params: { page: API_REFERENCE_PAGE } }),
      },
      {
        id: "trash",
        label: `${t("screens.files")}: ${t("trash.title")}`,
        icon: Delete02Icon,
        run: () => navigate({ to: "/files", search: { trash: true } }),
      },
      {
        id: "deleted-sessions",
        label: t("sessions.deleted"),
        icon: Delete02Icon,
        run: () => navigate({ to: "/session-history/deleted" }),
      },
      {
        id: "graph",
        label: t("knowledge.graph"),
        icon: NeuralNetworkIcon,
        run: () => navigate({ to: "/memory", search: { tab: "graph" } }),
      },
    ],
    [t("time.travel")]: timeTravelEntries(),
    [t("sessions.title")]: sessions.map((session) => ({
      id: `/chat/${session.key}`,
      label: titleOf(session),
      icon: BubbleChatIcon,
      run: open(session.key),
    })),
    [t("appearance.title")]: [
      ...(["sidebar", "focus", "sideChat", "terminal"] as const).map((id) => ({
        id,
        label: t(`shortcuts.names.${id}`),
        icon: SidebarLeftIcon,
        run: TOGGLES[id],
      })),
      ...THEMES.map((id) => ({
        id,
        label: t("palette.theme", { name: t(`appearance.themes.${id}`) }),
        icon: PaintBoardIcon,
        run: () => theme.set(id),
      })),
      ...LANGUAGES.map((id) => ({
        id,
        label: t("palette.language", { name: LANGUAGE_NAMES[id] }),
        icon: TranslateIcon,
        run: () => language.set(id),
      })),
    ],
    [t("search.messages")]: hits.slice(0, 8).map(({ position, snippet, sessionKey, turnPosition: turn }) => ({
      id: String(position),
      label: snippet,
      icon: Search01Icon,
      run: () => navigate({ to: "/chat/$sessionKey", params: { sessionKey }, search: { turn, at: undefined } }),
    })),
  };
}

export function CommandPalette({ onRun }: { onRun: () => void }): ReactNode {
  const { t } = useTranslation();
  const [search, setSearch] = useState("");
  const words = search.toLowerCase().split(/\s+/);
  const matches = ({ label }: Entry): boolean => words.every((word) => label.toLowerCase().includes(word));

  const groups = Object.entries(useEntries(search)).map(([name, entries]) => ({
    name,
    found: entries.filter(matches),
  }));

  const item = ({ id, label, icon, run }: Entry): ReactNode => (
    <Command.Item
      key={id}
      value={id}
      onSelect={() => {
        onRun();
        run();
      }}
      className="flex cursor-pointer items-center gap-3 rounded-lg p-2 text-sm text-text aria-selected:bg-active"
    >
      <Icon icon={icon} className="text-muted" />
      <span className="truncate">{label}</span>
    </Command.Item>
  );

  return (
    <Command label={t("palette.open")} shouldFilter={false} vimBindings={false} loop>
      <Command.Input
        autoFocus
        value={search}
        onValueChange={setSearch}
        placeholder={t("palette.placeholder")}
        className="h-12 w-full border-b px-4 outline-none"
      />
      <Command.List label={t("palette.results")} className="max-h-[50dvh] overflow-y-auto p-2">
        <Command.Empty className="p-4 text-center text-muted">{t("palette.empty")}</Command.Empty>
        {groups.map(
          ({ name, found }) =>
            found.length > 0 && (
              <Command.Group key={name} heading={<span className="block p-2 text-muted text-xs">{name}</span>}>
                {found.slice(0, SHOWN_IN_GROUP).map(item)}
              </Command.Group>
            ),
        )}
      </Command.List>
    </Command>
  );
}
